/* What the files of the model share. */
#ifndef TRAVERSE_TIDY_MODEL_INTERNAL_H
#define TRAVERSE_TIDY_MODEL_INTERNAL_H

#include "traverse_tidy/model.h"

/* How many calls below a constructor, an allocation's function or a writer are linked. */
enum { TT_ENTRY_DEPTH = 2 };

/* What a definition can say. The values below TT_SLOT_COUNT are the roles of slots. */
typedef unsigned tt_property;
enum {
    TT_PROPERTY_NAME = TT_SLOT_COUNT,
    TT_PROPERTY_SIZE,
    TT_PROPERTY_EXTRA_SIZE,
    TT_PROPERTY_ITEM_SIZE,
    TT_PROPERTY_FLAGS,
    TT_PROPERTY_BASE,
    TT_PROPERTY_MEMBERS,
    TT_PROPERTY_WEAK_LIST,
    TT_PROPERTY_DICT,
    TT_PROPERTY_SLOTS,
    TT_PROPERTY_COUNT
};

/* An entry, an assignment or a slot that gives a property a value other than zero. */
typedef struct {
    const tt_node *store, *value;
} tt_setting;
typedef TT_VEC(tt_setting) tt_setting_list;

/* A class with what is gathered on the way to it. */
typedef struct {
    tt_class cls;
    const tt_node *origin; /* The definition, or else the first store. */
    tt_setting_list settings[TT_PROPERTY_COUNT];
    tt_node_list descriptors;    /* The aggregates of its PyMemberDefs. */
    const tt_record *bound_base; /* The C++ base that a binding names. */
    uint64_t bound_flags;        /* What a binding library sets. */
    bool made;                   /* The call that makes it from its specification is seen. */
    bool has_root, kept, inherited;
} tt_class_draft;
typedef TT_VEC(tt_class_draft *) tt_class_drafts;

struct tt_model_index {
    tt_map properties;    /* "Record.field" or "Record=id": its tt_property, plus one */
    tt_map holders;       /* A variable, a field or a call: the tt_class_drafts that it may stand for */
    tt_map by_store;      /* What fills a traverse slot: tt_classes */
    tt_map by_record;     /* A record's key: tt_classes */
    tt_map builtins;      /* A variable's name: tt_builtin */
    tt_map allocations;   /* A call: its tt_allocation */
    tt_map callers;       /* tt_function *: see callers.c */
    tt_node_list tracked; /* The objects that a function tracks and has not made. */
    struct tt_builder *builder;
};

typedef struct tt_builder {
    tt_model *model;
    tt_program *program;
    tt_arena *arena;
    TT_VEC(const tt_body *) bodies; /* The project's, as far as they are lowered. */
    tt_map root_units, root_stores;
    tt_class_drafts drafts;
    tt_node_list slots; /* Every node that fills a slot. */
    tt_map arrays;      /* A variable or an aggregate: see slot_arrays.c */
} tt_builder;

/* model.c */
/* Whether the scope asks for the classes of this unit. */
bool tt_unit_in_scope(const tt_builder *builder, const tt_unit *unit);
tt_class_draft *tt_add_class(tt_builder *builder, tt_class_kind kind, tt_class_form form, const tt_node *origin);
/* Says that a node's variable or field, or else the node itself, stands for the class. */
void tt_add_holder(tt_builder *builder, const tt_node *node, tt_class_draft *draft);
tt_class_drafts tt_held_by(const tt_model *model, const tt_node *node);
/* The only class that an expression may stand for, or NULL. */
const tt_class *tt_class_named_by(tt_builder *builder, const tt_node *node);
const tt_builtin *tt_builtin_named(const tt_model *model, const char *name);

/* sources.c */
/* Where a pointer, an array or a number comes from, past locals and the parameters of helpers: variables, fields,
 * calls, aggregates and other values. NULL is left out. */
tt_node_list tt_sources_of(tt_builder *builder, const tt_node *node);
/* The one source, or NULL. */
const tt_node *tt_source_of(tt_builder *builder, const tt_node *node);
bool tt_is_zero(const tt_node *node);
bool tt_calls_one_of(tt_list_id list, const tt_node *node);
bool tt_record_is(const tt_record *record, const char *name);
/* Whether the node lies in a branch of an `if` or a `switch`. */
bool tt_is_conditional(const tt_node *node);

/* definitions.c */
void tt_find_definitions(tt_builder *builder);
/* `way` is "Record.field" or "Record=id". TT_PROPERTY_COUNT if it sets none. */
tt_property tt_property_of(const tt_model *model, const char *way);
void tt_add_setting(tt_builder *builder, tt_class_draft *draft, tt_property property, tt_setting setting);

/* slot_arrays.c */
void tt_read_slot_arrays(tt_builder *builder);

/* bindings.c */
void tt_add_bound_class(tt_builder *builder, const tt_node *call);

/* creation.c */
/* Finds the calls that make a type from the specification or slots in `definition`, and what holds their results. */
void tt_find_creation(tt_builder *builder, tt_class_draft *draft);

/* properties.c */
void tt_read_properties(tt_builder *builder, tt_class_draft *draft);
void tt_read_slots(tt_builder *builder, tt_class_draft *draft);

/* bases.c */
void tt_find_base(tt_builder *builder, tt_class_draft *draft);
void tt_inherit(tt_class_draft *draft);

/* members.c */
void tt_find_members(tt_builder *builder, tt_class_draft *draft);
/* Whether it is a library's class that stands for one Python object. `record` may be NULL. */
bool tt_is_library_wrapper(const tt_record *record);

/* partial.c */
bool tt_is_partial(const tt_builder *builder, const tt_class_draft *draft);
/* Whether a function that did not parse may assign to this field of a static type. */
bool tt_may_be_set_unread(const tt_builder *builder, const tt_class *cls, const char *field);

/* callers.c */
/* Whether the node, or any in the function, is a call with this effect on an object. */
bool tt_call_has_effect(const tt_node *node, tt_effect_kind kind);
bool tt_calls_with_effect(const tt_function *function, tt_effect_kind kind);
/* Links a function, and its callers up to `height` - 1 calls above it. With `makes`, they may get an untracked object.
 */
void tt_link_upwards(tt_builder *builder, const tt_function *function, int height, bool makes);

/* code.c */
void tt_find_code(tt_builder *builder);

/* makers.c */
void tt_find_tracked(tt_builder *builder);

/* uses.c */
void tt_find_telling_uses(tt_builder *builder);

#endif
