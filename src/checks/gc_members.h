/* What the rules about a class's members share: one finding for the class, with the evidence for each member. */
#ifndef TRAVERSE_TIDY_CHECKS_GC_MEMBERS_H
#define TRAVERSE_TIDY_CHECKS_GC_MEMBERS_H

#include "internal.h"
#include "traverse_tidy/gc_variants.h"
#include "traverse_tidy/ownership.h"

/* "'a', 'b' or 'c'", where `joint` is "or". */
const char *tt_quoted_list(tt_check *check, const tt_strings *names, const char *joint);
/* The same for members. A long list ends in "12 more". */
const char *tt_member_list(tt_check *check, const tt_members *members, const char *joint);
/* Reports with notes that show why the diagnostic's owner owns each member, and what it holds. */
void tt_report_members(tt_check *check, tt_diagnostic diagnostic, const tt_members *members);

/* skipped_members.c: the test by which traverse or dealloc passes over the member of a new object, in which the user
 * has set nothing else. NULL if there is none. */
const tt_node *tt_skipping_test(tt_check *check, const tt_class *cls, const tt_member *member, tt_slot_role role);
/* The test of another field by which traverse passes over this one, though both can be set. NULL if there is none. */
const tt_node *tt_excluding_test(tt_check *check, const tt_class *cls, const tt_member *member);

#endif
