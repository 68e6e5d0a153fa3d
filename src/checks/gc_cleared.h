/* What the rules share that ask what a slot's function meets once tp_clear has run. */
#ifndef TRAVERSE_TIDY_CHECKS_GC_CLEARED_H
#define TRAVERSE_TIDY_CHECKS_GC_CLEARED_H

#include "gc_members.h"

/* Whether the class can be checked, and the collector may call a tp_clear or m_clear of the project's for it. */
bool tt_can_be_cleared(tt_check *check, const tt_class *cls);

/* Reports each first use of a pointer that tp_clear has set to NULL, in the diagnostic's `role` of its `owner`.
 * `harm_of` says how an event uses the value, as in "'x' is released", or gives NULL. */
void tt_report_cleared_uses(tt_check *check, tt_diagnostic diagnostic,
                            const char *(*harm_of)(const tt_event *event, const tt_term *value));

#endif
