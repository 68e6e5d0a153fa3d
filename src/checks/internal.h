/* What the rules share, and the entry point of each. */
#ifndef TRAVERSE_TIDY_CHECKS_INTERNAL_H
#define TRAVERSE_TIDY_CHECKS_INTERNAL_H

#include "traverse_tidy/checks.h"

/* hidden.c: findings are not placed in library code, excluded files, constructors, destructors and assignment
 * operators. What happens there is reported at the call that enters them. */
bool tt_is_hidden(tt_check *check, const tt_function *function);
typedef struct {
    const tt_site *effects[TT_RULE_COUNT]; /* The nearest site of each rule. */
    tt_contexts callbacks;                 /* The visible functions that library code calls in turn. */
    tt_strings files;                      /* The project's files that it passes through. */
} tt_hidden;
const tt_hidden *tt_behind(tt_check *check, tt_context *entry);
/* The enabled rule that a site breaks by itself, or TT_RULE_COUNT. */
tt_rule_id tt_site_rule(tt_check *check, const tt_site *site);

/* guards.c: whether a helper is called only in place of a _DuringGC function, in another branch of a version test. */
bool tt_is_fallback_call(tt_check *check, const tt_site *site);
/* Whether a site of a visible context is a lookup that has a variant, or its release, in such a helper. */
bool tt_is_fallback_lookup(tt_check *check, const tt_site *site);
/* Whether the span lies in a branch of a version test whose other branch has a _DuringGC function. */
bool tt_is_fallback_branch(tt_check *check, const tt_unit *unit, tt_span span);

/* routes.c: the shortest way from a root to each visible context. */
typedef struct {
    const tt_registration *registration; /* NULL when there is no way. */
    const tt_site *site;                 /* The last call; NULL in a root. */
    size_t depth;
    bool open;     /* It passes no NOLINT comment. */
    bool in_scope; /* Some open way touches a PATH. */
} tt_route;
const tt_route *tt_route_to(tt_check *check, tt_rule_id rule, const tt_context *context);
/* Whether the place, or a macro that it is written in, lies in a PATH. */
bool tt_in_scope(tt_check *check, tt_place place);
bool tt_registration_in_scope(tt_check *check, const tt_registration *registration);
bool tt_class_in_scope(tt_check *check, const tt_class *cls);
/* The functions that a site of a visible context leads to next, past any hidden ones. */
tt_contexts tt_next_visible(tt_check *check, tt_site *site);

/* cleared_type.c: reports the lookups through the instance's own type in the diagnostic's `role` of its `owner`. */
void tt_report_cleared_lookups(tt_check *check, tt_diagnostic diagnostic);

/* types.c */
void tt_collect_types(tt_result *result, tt_check *check);
/* Whether gc-base-chain is on and reports that the slot leaves out the members of the class's bases. */
bool tt_breaks_chain(tt_check *check, const tt_class *cls, tt_slot_role role);
/* Whether gc-missing-flag is on and reports that the class lacks Py_TPFLAGS_HAVE_GC. */
bool tt_lacks_flag(tt_check *check, const tt_class *cls);

/* expansions.c: the macros of a list, and the project's macros that use them. */
tt_strings tt_with_wrappers(tt_check *check, tt_list_id macros);
typedef struct {
    tt_span name;              /* It has no file if there is no use. */
    uint32_t end;              /* Of its arguments. */
    const char *last_argument; /* The last token among them, or NULL. */
} tt_macro_use;
/* In the function's text, also in a branch for another version of Python. */
tt_macro_use tt_last_macro_use(tt_check *check, const tt_function *function, const tt_strings *names);

/* diagnostics.c */
void tt_settle_diagnostics(tt_check *check);

/* The rules. */
void tt_check_roots(tt_check *check);
void tt_check_unchecked_code(tt_check *check);
void tt_check_calls(tt_check *check);
void tt_check_duringgc_misuse(tt_check *check);
void tt_check_cleared_type(tt_check *check);
void tt_check_missing_type_visit(tt_check *check);
void tt_check_missing_managed_dict(tt_check *check);
void tt_check_ignored_result(tt_check *check);
void tt_check_duplicate_visit(tt_check *check);
void tt_check_weaklist_visit(tt_check *check);
void tt_check_gc_unowned_visit(tt_check *check);
void tt_check_gc_null_visit(tt_check *check);
void tt_check_gc_unsafe_clear(tt_check *check);
void tt_check_gc_use_after_clear(tt_check *check);
void tt_check_missing_member(tt_check *check);
void tt_check_gc_unvisited_member(tt_check *check);
void tt_check_gc_no_support(tt_check *check);
void tt_check_gc_uncleared_member(tt_check *check);
void tt_check_gc_late_untrack(tt_check *check);
void tt_check_gc_weak_references(tt_check *check);
void tt_check_gc_type_reference(tt_check *check);
void tt_check_gc_unreleased_member(tt_check *check);
void tt_check_gc_resurrection(tt_check *check);
void tt_check_gc_trashcan(tt_check *check);
void tt_check_gc_base_chain(tt_check *check);
void tt_check_gc_missing_flag(tt_check *check);
void tt_check_gc_tracked_early(tt_check *check);
void tt_check_gc_allocator_mismatch(tt_check *check);
void tt_check_instances(tt_check *check);

#endif
