/* The code that describes the type of a registration. */
#ifndef TRAVERSE_TIDY_ANALYSIS_TYPE_PARTS_H
#define TRAVERSE_TIDY_ANALYSIS_TYPE_PARTS_H

#include "facts.h"

typedef TT_VEC(const tt_node *) tt_node_list;

/* Something that gives a property a value. */
typedef struct {
    const char *way; /* As the lists spell it. */
    const tt_node *store, *value;
} tt_type_setting;
typedef TT_VEC(tt_type_setting) tt_type_settings;

typedef struct {
    const tt_object *object; /* The address of the struct, for a registration in a field. */
    tt_type_settings settings;
    tt_node_list specs; /* The mentions of its specifications. */
    bool known;
} tt_type_parts;

const tt_type_parts *tt_type_parts_of(tt_program *program, const tt_registration *registration);
/* `property` is a list of rules/contract.toml. */
tt_type_settings tt_type_values(tt_program *program, const tt_registration *registration, tt_list_id property);

#endif
