/* What the fixes of the gc rules share: where code goes, how an object and its members are spelled, and how a class
 * gains a slot. Every step that cannot be made declines the draft, and then gives a harmless value. */
#ifndef TRAVERSE_TIDY_FIX_GC_H
#define TRAVERSE_TIDY_FIX_GC_H

#include "fixes.h"
#include "traverse_tidy/gc_variants.h"
#include "traverse_tidy/ownership.h"

#define TT_NOWHERE ((tt_span){0})

/* gc_survey.c: what each statement of a function does to one object, itself or in what it calls. */
enum {
    TT_TRACKS = 1 << 0,
    TT_UNTRACKS = 1 << 1,
    TT_FREES = 1 << 2, /* Also by a base's deallocator. */
    TT_FINALIZES = 1 << 3,
    TT_REVIVES = 1 << 4, /* It gives the object a reference. */
    TT_CLEARS_WEAK = 1 << 5,
    TT_RELEASES_TYPE = 1 << 6,
    TT_VISITS_TYPE = 1 << 7,
    TT_TESTS = 1 << 8, /* The object itself, for NULL. */
    TT_FILLS = 1 << 9,
    TT_HANDS_OUT = 1 << 10,
    TT_CLEARS_DICT = 1 << 11,
    TT_FREES_PART = 1 << 12, /* Memory that the object points to. */
    TT_ACTS = 1 << 13,       /* It stores, releases or calls, whichever object that concerns. */
};

typedef struct {
    tt_draft *draft;
    tt_arena *arena;
    const tt_class *cls;
    const tt_context *context;
    const tt_function *function;
    const tt_term *object;
    unsigned *own, *within; /* For each statement: its own expressions, and these with its children. */
    tt_statements top;      /* What the function's braces hold. A trashcan's braces do not count. */
} tt_survey;

/* Both are false, with an obstacle, when the function cannot be edited. `context` may be NULL. */
bool tt_survey_object(tt_survey *survey, tt_draft *draft, const tt_context *context, const tt_term *object);
bool tt_survey_slot(tt_survey *survey, tt_draft *draft, const tt_class *cls, tt_slot_role role);
/* The same for a function that the slot's leads to. */
bool tt_survey_body(tt_survey *survey, tt_draft *draft, const tt_class *cls, tt_slot_role role, const tt_body *body);
bool tt_does(const tt_survey *survey, const tt_statement *statement, unsigned deeds);
/* The first and the last of `top` that do any of these, or NULL. */
const tt_statement *tt_first_doing(const tt_survey *survey, unsigned deeds);
const tt_statement *tt_last_doing(const tt_survey *survey, unsigned deeds);
/* The innermost written statements that do. */
tt_statements tt_all_doing(const tt_survey *survey, unsigned deeds);
/* The statement, which may be NULL, with the `if` that only guards it. NULL if that does more. */
const tt_statement *tt_with_guard(const tt_survey *survey, const tt_statement *statement);
/* The event, and all those of the code that it enters. */
tt_events tt_with_callees(tt_fixer *fixer, const tt_event *event);
tt_events tt_slot_events(tt_fixer *fixer, const tt_class *cls, tt_slot_role role);
/* The classes whose traverse, clear or dealloc is the function or leads to it. */
tt_classes tt_classes_running(tt_fixer *fixer, const tt_function *function);
/* The class, and all that derive from it. */
tt_classes tt_family_of(tt_arena *arena, const tt_class *cls);

/* gc_places.c */
/* The innermost statement around the node that the user wrote, or NULL. `node` may be NULL. */
const tt_statement *tt_written_statement(const tt_node *node);
/* The same, if it is nothing but this call or the macro that makes it. */
const tt_statement *tt_sole_statement(const tt_node *node);
/* The statement around this one that would be in a survey's `top`. `statement` may be NULL. */
const tt_statement *tt_outermost(const tt_statement *statement);
bool tt_statement_within(const tt_statement *inner, const tt_statement *outer);
/* The next in the same braces, or NULL. */
const tt_statement *tt_next_statement(const tt_body *body, const tt_statement *statement);
/* Whether a return or a goto that the user wrote lies in this statement or after it. */
bool tt_leaves_after(const tt_body *body, const tt_statement *statement);
/* As the draft's own steps, but a macro that writes several statements counts as one, and NULL declines. */
void tt_put_before(tt_draft *draft, const tt_statement *statement, const char *code);
void tt_put_after(tt_draft *draft, const tt_statement *statement, const char *code);
void tt_put_instead(tt_draft *draft, const tt_statement *statement, const char *code);
void tt_take_out(tt_draft *draft, const tt_body *body, const tt_statement *statement);
/* The same for a statement that is put elsewhere, so that its variables stay. */
void tt_move_out(tt_draft *draft, const tt_statement *statement);
/* Removes the text, and its line if it has that to itself. */
void tt_cut_text(tt_draft *draft, tt_span span);
/* Before all that acts, and before a trashcan. A declaration joins the first ones. */
void tt_put_first(const tt_survey *survey, const char *code);
void tt_declare_first(const tt_survey *survey, const char *code);
/* Before the closing brace. */
void tt_put_last(const tt_survey *survey, const char *code);

/* gc_spelling.c */
const char *tt_span_text(tt_draft *draft, tt_span span);
/* The node's extent, or that of the macro which holds nothing else. */
tt_span tt_written_span(const tt_node *node);
/* The name of the function or of Python's macro, where the user wrote it outside any macro. Else it has no file. */
tt_span tt_callee_span(const tt_node *node);
/* The same, but also in a macro that the function itself defines. */
tt_span tt_local_callee_span(const tt_node *node);
/* The text of an argument after that name, or "". */
const char *tt_argument_text(tt_draft *draft, tt_span name, size_t position);
/* The last part of a qualified name. */
const char *tt_unqualified(const char *name);
const char *tt_record_spelling(tt_draft *draft, const tt_class *cls, const tt_record *record);
/* A cast of a pointer to `type *`, in the style of the class's file. */
const char *tt_pointer_cast(tt_draft *draft, const tt_class *cls, const char *type, const char *value);
/* `wanted`, or as near to it as the function leaves free. */
const char *tt_free_name(tt_fixer *fixer, const tt_function *function, const char *wanted);
/* `first`, a line end and `second`. Either may be empty. */
const char *tt_lines(tt_arena *arena, const char *first, const char *second);
const char *tt_indented(tt_arena *arena, const char *code);
/* The code under an `if` or a loop. */
const char *tt_under(tt_draft *draft, const tt_class *cls, const char *head, const char *code);
/* "self->" for a variable of the surveyed function that has the field before `at`, which may be NULL. Else NULL. */
const char *tt_variable_prefix(const tt_survey *survey, const tt_field *field, const tt_statement *at);
/* The same, with a cast of the first parameter where there is no such variable. */
const char *tt_field_prefix(const tt_survey *survey, const tt_field *field, const tt_statement *at);
/* "self->on.read" for a location in the surveyed object itself. Else NULL. */
const char *tt_spell_location(const tt_survey *survey, const tt_term *location, const tt_statement *at);
/* The surveyed object as a `PyObject *`. */
const char *tt_spell_self(const tt_survey *survey);

/* gc_access.c: the code that visits, clears or releases a member, under the member's own #if. `prefix` is as "self->".
 */
const char *tt_member_code(tt_draft *draft, const tt_class *cls, const tt_member *member, tt_slot_role role,
                           const char *prefix);
/* Adds such code to that of other members, in their loop if it is the same. */
const char *tt_join_member_code(tt_arena *arena, const char *code, const char *more);
/* The code under the #if directives that lie around a place inside `whole`, or around the member in its struct. */
const char *tt_under_branches(tt_draft *draft, tt_span at, tt_span whole, const char *code);
const char *tt_under_conditions(tt_draft *draft, const tt_member *member, const char *code);
/* The integer beside the array at which the class's loops over it stop, or NULL. */
const tt_field *tt_count_field(tt_draft *draft, const tt_class *cls, const tt_field *array);
/* Whether it is one pointer in the object itself. */
bool tt_is_plain_member(const tt_member *member);
/* The member that the event visits, or else releases or overwrites. NULL if there is none. */
const tt_member *tt_handled_member(const tt_class *cls, const tt_event *event, tt_slot_role role);
bool tt_members_have(const tt_members *members, const tt_member *member);

/* gc_definition.c */
typedef struct {
    const char *functions[TT_SLOT_COUNT]; /* NULL where a slot stays as it is. */
    bool typed;                           /* They take the instance's struct, and so need casts. */
    bool gc;                              /* Py_TPFLAGS_HAVE_GC is added. */
} tt_slot_change;
void tt_change_slots(tt_draft *draft, const tt_class *cls, const tt_slot_change *change);

/* gc_functions.c: writes the slots' functions that are wanted, each with its members and its base's, and registers
 * them. */
typedef struct {
    bool wanted[TT_SLOT_DEALLOC + 1];
    bool gc; /* As in tt_slot_change. */
} tt_new_slots;
void tt_write_slots(tt_draft *draft, const tt_class *cls, tt_new_slots slots);

/* gc_bodies.c */
typedef struct {
    tt_draft *draft;
    tt_arena *arena;
    const tt_class *cls;
    const tt_function *model; /* A function in the definition's file, or NULL. */
    tt_span place;            /* The new ones go above this. */
    tt_slot_change change;
    /* Their first parameter, that as a `PyObject *`, and the variable that has the members. */
    const char *parameter, *object, *variable;
    const char *whole_clear; /* The m_clear that does all the work of an m_free, or NULL. */
} tt_writing;
/* NULL if there is nothing to clear. */
const char *tt_slot_body(const tt_writing *self, tt_slot_role role);
/* The members that a new function for that slot handles. */
tt_members tt_members_for(tt_fixer *fixer, const tt_class *cls, tt_slot_role role);
/* PyObject_ClearManagedDict, on the Pythons that have it. */
const char *tt_clear_dict_code(tt_fixer *fixer, const char *object);

/* gc_members.c: makes the class's own function in that slot handle the members. */
void tt_add_members(tt_draft *draft, const tt_class *cls, tt_slot_role role, const tt_members *members);
/* Makes dealloc's releases of these members allow for NULL. */
void tt_allow_null(tt_draft *draft, const tt_class *cls, const tt_members *members);

/* gc_base.c: the base's function for that slot as a call from code at `place`, or NULL if the base has none. */
const char *tt_base_call(tt_draft *draft, const tt_class *cls, tt_slot_role role, const char *object, tt_span place);
/* Whether that call visits or releases the type. */
bool tt_base_handles_type(const tt_class *cls, tt_slot_role role);
/* A statement that calls the class's own tp_clear, or NULL if the deallocator cannot name that. */
const char *tt_clear_call(const tt_survey *dealloc);

/* gc_dealloc.c: makes the deallocator untrack before it does anything else. */
void tt_untrack_first(const tt_survey *dealloc);
/* Does so if the class has the flag and nothing untracks before the statement. */
void tt_untrack_before(const tt_survey *dealloc, const tt_statement *statement);
/* The first statement that frees the object, puts it on a free list, or does one of the other deeds. May be NULL. */
const tt_statement *tt_end_of_life(const tt_survey *dealloc, unsigned deeds);
/* Where the deallocator uses a field of the object that the member points to, or NULL. */
const tt_node *tt_needed_by_dealloc(tt_fixer *fixer, const tt_class *cls, const tt_member *member);

/* gc_tracking.c: tracks the object of an allocation, or of a call that leads to one, once it is filled. */
void tt_track_new_object(tt_draft *draft, const tt_class *cls, const tt_node *call);

/* gc_allocator.c: each makes a node that suits only plain objects fit a GC type. */
void tt_use_gc_allocator(tt_draft *draft, const tt_class *cls, const tt_node *call);
void tt_use_gc_free(tt_draft *draft, const tt_node *named);

/* gc_clearing.c: turns a statement that releases a member into Py_CLEAR. */
void tt_release_by_clearing(tt_draft *draft, const tt_node *release);

/* gc_guards.c: runs the statement that reads through the diagnostic's member, in that slot's function or below it, only
 * while that is not NULL. */
void tt_guard_use(tt_draft *draft, const tt_diagnostic *diagnostic, tt_slot_role role, const tt_node *use);

/* gc_causes.c */
/* Whether the function in the class's slot is `function`, which may be NULL, or leads to it. */
bool tt_slot_runs(tt_fixer *fixer, const tt_class *cls, tt_slot_role role, const tt_function *function);
/* Whether a diagnostic of gc-allocator-mismatch is about code that would be right with the flag. */
bool tt_takes_for_gc(const tt_diagnostic *mismatch);

/* gc_ownership.c */
/* Makes the visit or the release of the diagnostic's members unsafe, unless they are sure to be owned and set. */
void tt_doubt_ownership(tt_draft *draft, const tt_diagnostic *diagnostic);
/* Declines if another build's traverse or dealloc handles the member already, or with NULL the type. */
void tt_veto_repetition(tt_draft *draft, const tt_class *cls, tt_slot_role role, const tt_member *member);

/* gc_safety.c: each makes the fix unsafe where its reasoning may not hold. */
/* The place, or the text of a macro that wrote it, if that lies under an #if that the function does not. */
tt_span tt_conditional_span(tt_fixer *fixer, tt_place place, const tt_function *function);
/* A use of the function under an #if that the function is not. It has no file if there is none. */
tt_span tt_conditional_use(tt_fixer *fixer, const tt_function *function);
/* Other builds may give the class other flags, or the function other work or other users. */
void tt_doubt_other_builds(tt_draft *draft, const tt_class *cls, const tt_function *function);
/* More is collected from then on, which exposes any other fault of the class. */
void tt_doubt_collecting(tt_draft *draft, const tt_class *cls, bool type_too);
/* Declines if a class that runs the function fails the test. */
void tt_require_of_all(tt_draft *draft, const tt_function *function, bool (*test)(const tt_class *), const char *lack);

#endif
