/* A translation unit as plain data: functions with control-flow graphs, and the initializers of globals.
 *
 * Parentheses leave no node. Loads and casts are attached to the node whose result they take, so that a pattern
 * need not look past them. Unevaluated and constant-dead code is absent. Only the bodies that were asked for are
 * lowered (see tt_need). */
#ifndef TRAVERSE_TIDY_IR_H
#define TRAVERSE_TIDY_IR_H

#include "traverse_tidy/types.h"

TT_BEGIN_DECLS

typedef struct tt_unit tt_unit;
typedef struct tt_function tt_function;
typedef struct tt_body tt_body;
typedef struct tt_block tt_block;
typedef struct tt_node tt_node;
typedef struct tt_statement tt_statement;
typedef TT_VEC(tt_function *) tt_functions;
typedef TT_VEC(tt_node *) tt_nodes;

/* What the linker has looked up for a name in the API tables. It is not stored. */
typedef struct {
    const void *api, *effects;
    bool done;
} tt_lookup;

/* One expansion of a macro. */
struct tt_macro {
    uint32_t index;
    const char *name;
    tt_origin origin;    /* Of the #define. */
    tt_place place;      /* Its name, where it is used. */
    tt_span replacement; /* The replacement list in the #define. */
    tt_span extent;      /* Its name and arguments, where the project's code uses it directly. */
    tt_lookup lookup;
};

enum {
    TT_VARIABLE_PARAMETER = 1 << 0,
    TT_VARIABLE_STATIC = 1 << 1,   /* At file scope, or a static local or member. */
    TT_VARIABLE_EXTERNAL = 1 << 2, /* Other units may name it. */
    TT_VARIABLE_CONST = 1 << 3,
    TT_VARIABLE_REFERENCE = 1 << 4,
    TT_VARIABLE_IMPLICIT = 1 << 5,    /* `this`, or the hidden variables of a range-for. */
    TT_VARIABLE_LOOP = 1 << 6,        /* The variable of a range-for. */
    TT_VARIABLE_CLEANUP = 1 << 7,     /* It has a destructor or a cleanup attribute. */
    TT_VARIABLE_THREAD = 1 << 8,      /* Thread-local, with an initializer that runs at each thread's first use. */
    TT_VARIABLE_INCOMPLETE = 1 << 15, /* Its initializer has a fault, and may hold 0 for an unknown name. */
};

typedef struct {
    uint32_t index;
    tt_unit *unit;
    const char *name;
    const char *key;      /* Equal for the same external variable in every unit. */
    const char *spelling; /* Its type as written, for display. NULL outside the project. */
    tt_type *type;
    unsigned flags;
    tt_origin origin;
    tt_place place;        /* Its name. */
    tt_span extent;        /* From the specifiers to the end of the initializer. */
    tt_function *function; /* Whose local or parameter it is. A lambda's body also names its parent's. */
    tt_body *initializer;  /* At file scope, once lowered: one TT_NODE_DECLARE, last, and its operands. */
} tt_variable;

/* Bodies are most of a run's memory, so their enums take a byte each. */
typedef enum __attribute__((packed)) {
    TT_NODE_CONSTANT,    /* A number or NULL. */
    TT_NODE_STRING,      /* `text` */
    TT_NODE_VARIABLE,    /* `variable` */
    TT_NODE_FUNCTION,    /* `function` as a value; for a lambda, the operands initialize the captures. */
    TT_NODE_FIELD,       /* operand 0, then `.` or `->`, then `field` */
    TT_NODE_INDEX,       /* operand 0 [operand 1] */
    TT_NODE_OFFSET,      /* offsetof(`subject`, `field`); with no subject, the operand of `&Class::field` */
    TT_NODE_SIZE,        /* sizeof(`subject`), which is written as `text` */
    TT_NODE_UNARY,       /* `op`, then operand 0 */
    TT_NODE_BINARY,      /* operand 0, then `op`, then operand 1 */
    TT_NODE_CHOICE,      /* operand 0 ? operand 1 : operand 2 */
    TT_NODE_ASSIGN,      /* Stores operand 1 in operand 0. `op` is TT_OP_ASSIGN, or TT_OP_OR for `|=` and so on. */
    TT_NODE_DECLARE,     /* `variable`, initialized by operand 0 if there is one */
    TT_NODE_AGGREGATE,   /* A braced initializer of a record or an array. The operands are entries. */
    TT_NODE_ENTRY,       /* operand 0 initializes `field`, or else element `value`. Omitted ones have no entry. */
    TT_NODE_CALL,        /* Of `function`, or else of `target`. The operands match the callee's parameters. */
    TT_NODE_NEW,         /* Makes an object from operand 1 at operand 0: a call of the allocator, or a placement. */
    TT_NODE_RETURN,      /* operand 0, if any */
    TT_NODE_THROW,       /* operand 0, if any */
    TT_NODE_MACRO_BRACE, /* An opening brace that a macro wrote, so that a macro with no other trace is seen. */
    TT_NODE_OTHER,       /* Anything else, with its operands. */
    TT_NODE_KIND_COUNT
} tt_node_kind;

typedef enum __attribute__((packed)) {
    TT_OP_NONE,
    TT_OP_ASSIGN,
    TT_OP_DEREFERENCE,
    TT_OP_ADDRESS,
    TT_OP_NOT,
    TT_OP_PLUS,
    TT_OP_NEGATE,
    TT_OP_COMPLEMENT,
    TT_OP_INCREMENT,
    TT_OP_DECREMENT,
    TT_OP_ADD,
    TT_OP_SUBTRACT,
    TT_OP_MULTIPLY,
    TT_OP_DIVIDE,
    TT_OP_REMAINDER,
    TT_OP_SHIFT_LEFT,
    TT_OP_SHIFT_RIGHT,
    TT_OP_AND,
    TT_OP_OR,
    TT_OP_XOR,
    TT_OP_EQUAL, /* The comparisons run from here to TT_OP_GREATER_EQUAL. */
    TT_OP_NOT_EQUAL,
    TT_OP_LESS,
    TT_OP_LESS_EQUAL,
    TT_OP_GREATER,
    TT_OP_GREATER_EQUAL,
    TT_OP_LOGICAL_AND,
    TT_OP_LOGICAL_OR,
    TT_OP_COMMA,
    TT_OP_OTHER,
    TT_OP_COUNT
} tt_operator;

enum {
    TT_NODE_KNOWN = 1 << 0,       /* `value` is its constant value, before its casts. */
    TT_NODE_ARROW = 1 << 1,       /* A field reached through a pointer. */
    TT_NODE_LVALUE = 1 << 2,      /* It names storage. */
    TT_NODE_LOADED = 1 << 3,      /* That storage is read, and its user gets the value. */
    TT_NODE_POSTFIX = 1 << 4,     /* An increment or a decrement that gives the old value. */
    TT_NODE_VIRTUAL = 1 << 5,     /* A call that dispatches; `subject` is the object's static class. */
    TT_NODE_CLEANUP = 1 << 6,     /* A call that the compiler adds to destroy operand 0. */
    TT_NODE_TEMPORARY = 1 << 7,   /* Such a call for a temporary. */
    TT_NODE_INITIALIZES = 1 << 8, /* An assignment that stands for a member's initializer. */
};

/* A conversion of a node's result. Those that only add qualifiers or make an array decay are left out. */
typedef struct {
    tt_type *type;
    tt_field *base; /* For one step between a class and its base. */
    bool down;      /* That step leads from the base. */
    bool written;   /* It is explicit. */
    tt_span extent; /* Of an explicit cast, with its operand. */
} tt_cast;

struct tt_node {
    uint32_t index; /* In its body; above those of its operands. */
    tt_node_kind kind;
    tt_operator op;
    uint16_t flags;
    int64_t value;
    const char *text;
    tt_type *type;         /* Before its casts, and never a reference. NULL for what is no expression. */
    TT_VEC(tt_cast) casts; /* From the inside out. */
    tt_type *subject;
    tt_variable *variable;
    tt_field *field;
    tt_function *function;
    tt_node *target;
    /* One is NULL where it is dead code, and for the object of a constructor, unless that is a base or `this`. */
    tt_nodes operands;
    tt_node *parent; /* The node that uses its result, or NULL. */
    tt_place place;  /* The name or operator. Implicit code lies at what it serves. */
    tt_span extent;  /* The whole expression; it has no file when it is only a part of a macro's expansion. */
    tt_body *body;
    tt_block *block;
    tt_block *handler;       /* For a call or a throw in a `try`: where its exception goes. */
    tt_statement *statement; /* The innermost. NULL outside the project's functions. */
};

typedef enum __attribute__((packed)) {
    TT_STATEMENT_BLOCK,
    TT_STATEMENT_IF,
    TT_STATEMENT_LOOP,
    TT_STATEMENT_SWITCH,
    TT_STATEMENT_LABEL, /* Also `case` and `default`. Its child is the statement that follows. */
    TT_STATEMENT_JUMP,  /* goto, break, continue */
    TT_STATEMENT_RETURN,
    TT_STATEMENT_DECLARATION,
    TT_STATEMENT_EXPRESSION,
    TT_STATEMENT_EMPTY,
    TT_STATEMENT_OTHER,
    TT_STATEMENT_KIND_COUNT
} tt_statement_kind;

/* What a statement is to its parent. A condition is no statement: its nodes belong to the `if` or loop. */
typedef enum __attribute__((packed)) {
    TT_ROLE_ITEM,
    TT_ROLE_THEN,
    TT_ROLE_ELSE,
    TT_ROLE_BODY,
    TT_ROLE_HEADER,
    TT_ROLE_COUNT
} tt_role;

/* The shape of the source, for edits. Dead statements are here too. */
struct tt_statement {
    uint32_t index; /* In source order; above its parent's. */
    tt_statement_kind kind;
    tt_role role;
    tt_statement *parent;
    tt_place place; /* Its first token. */
    tt_span extent; /* As a node's. A final semicolon is included only in a declaration. */
};

enum {
    TT_BLOCK_HANDLER = 1 << 0,  /* It dispatches to catch clauses. See `handler` in tt_node. */
    TT_BLOCK_NO_RETURN = 1 << 1 /* It ends in a throw or in a call that does not return. */
};

struct tt_block {
    uint32_t index;
    unsigned flags;
    tt_nodes nodes; /* In the order of evaluation. */
    /* With a condition there are two successors, for true and for false, and a dead one is NULL. In `a && b`
     * each side is the condition of its own block. A switch has a subject in place of a condition. */
    tt_node *condition, *subject;
    TT_VEC(tt_block *) successors;
    tt_node *label; /* The constant of the `case` that starts it, or NULL. */
};

struct tt_body {
    tt_unit *unit;
    tt_function *function;            /* NULL for an initializer. */
    TT_VEC(tt_variable *) parameters; /* `this` is the first of a member function's, but not a lambda's. */
    tt_nodes nodes;
    TT_VEC(tt_block *) blocks; /* In reverse postorder: the entry is first. */
    tt_block *exit;            /* Empty, and where every return leads. NULL if nothing returns. */
    TT_VEC(tt_statement *) statements;
};

enum {
    TT_FUNCTION_EXTERNAL = 1 << 0, /* Other units may name it. */
    TT_FUNCTION_DEFINED = 1 << 1,  /* This unit has its body, lowered or not. */
    TT_FUNCTION_COMPLETE = 1 << 2, /* It is lowered, and so is all in this unit that it leads to. */
    TT_FUNCTION_METHOD = 1 << 3,   /* It has a `this`. */
    TT_FUNCTION_CONSTRUCTOR = 1 << 4,
    TT_FUNCTION_DESTRUCTOR = 1 << 5,
    TT_FUNCTION_ASSIGNMENT = 1 << 6,
    TT_FUNCTION_LAMBDA = 1 << 7,
    TT_FUNCTION_TEMPLATE = 1 << 8, /* Its text serves every instantiation. */
    TT_FUNCTION_COPY = 1 << 9,     /* A copy constructor or copy assignment. */
    TT_FUNCTION_INLINE = 1 << 10,
    TT_FUNCTION_PURE = 1 << 11,     /* Pure virtual. */
    TT_FUNCTION_MOVE = 1 << 12,     /* A move constructor or move assignment. */
    TT_FUNCTION_CXX = 1 << 13,      /* It has C++ linkage. */
    TT_FUNCTION_IMPLICIT = 1 << 14, /* The compiler wrote it. */
    TT_FUNCTION_CONST = 1 << 15,    /* A const member function. */
    TT_FUNCTION_WEAK = 1 << 16,     /* Another unit's definition replaces it. */
    /* Clang did not understand it, so it has no body. The exception is one that registers a root: only that counts. */
    TT_FUNCTION_INVALID = 1 << 24,
};

struct tt_function {
    uint32_t index;
    tt_unit *unit;
    const char *name;       /* As in tt_api_query; "(lambda)" for a lambda. */
    const char *identifier; /* The last part of the name; the class for a constructor, "~" for a destructor. */
    const char *key;        /* Unique in the unit, and equal for the same external function in every unit. */
    tt_type *type;
    unsigned flags;
    tt_origin origin;           /* Of the definition, if the unit has one. */
    tt_origin declared;         /* Of the first declaration. */
    tt_place place;             /* Its name, in the definition if the unit has one. */
    tt_span extent;             /* That whole definition or declaration. */
    TT_VEC(tt_span) prototypes; /* Its other declarations in the project, each without the semicolon. */
    tt_strings overrides;       /* The keys of all virtual functions that it overrides. */
    tt_record *record;          /* The class of a member function. */
    tt_function *parent;        /* The function around a lambda or a local class. */
    tt_body *body;              /* NULL until it is lowered. */
    tt_lookup lookup;
};

/* Something that the analysis wants lowered. */
typedef enum {
    TT_NEED_BODY, /* The functions with this identifier, and this key if there is one, made complete. */
    TT_NEED_USES, /* The project's functions and initializers that mention the name, or define that variable. */
    TT_NEED_KIND_COUNT
} tt_need_kind;

/* After a field's name in a need for one unit's uses: only the assignments to it. */
#define TT_STORE_SUFFIX "="

typedef struct {
    tt_need_kind kind;
    const char *name;
    const char *key;
    const char *file; /* It concerns only the units that read this file. NULL for all. */
    bool shallow;     /* A body alone, without what it leads to. */
} tt_need;
typedef TT_VEC(tt_need) tt_needs;

/* One of the project's files that the parser read. */
typedef struct {
    const char *path;
    uint64_t hash; /* tt_hash of the bytes as they were parsed. */
} tt_file;

typedef TT_VEC(uint32_t) tt_hashes;

struct tt_unit {
    const char *file; /* The main file. */
    bool cxx;
    bool partial; /* It has errors, so any definition, store or use may be missing. */
    /* The names in its functions with errors. An assignment adds "variable.field", or ".field" for any other object. */
    tt_hashes unread;
    TT_VEC(tt_file) files;
    tt_functions functions;
    TT_VEC(tt_variable *) variables;
    TT_VEC(tt_type *) types;
    TT_VEC(tt_record *) records;
    TT_VEC(tt_field *) fields;
    TT_VEC(tt_macro *) macros;
    /* What asking again could add: for each kind of need, sorted tt_name_hash values of the names. */
    tt_hashes pending[TT_NEED_KIND_COUNT];
    tt_needs answered;
};

/* NULL when there is no such operand. `node` may be NULL. */
static inline tt_node *tt_operand(const tt_node *node, size_t index)
{
    return node && index < node->operands.count ? node->operands.items[index] : NULL;
}
/* Whether `node` is of this kind, and has this operator unless that is TT_OP_NONE. `node` may be NULL.
 * It is inline so that the static analyzer sees that a match is not NULL. */
static inline bool tt_node_is(const tt_node *node, tt_node_kind kind, tt_operator op)
{
    return node && node->kind == kind && (!op || node->op == op);
}
/* What the node stores into: the left side of an assignment, the operand of an increment, or a declaration itself.
 * NULL for any other node. */
const tt_node *tt_written(const tt_node *node);
/* The values that the body of `use` gives to the variable that it names. An increment stands for its own value. False
 * if the body takes the variable's address or binds a reference to it. */
bool tt_assigned_values(tt_nodes *values, tt_arena *arena, const tt_node *use);
/* The type of the node's result after its casts. `node` may be NULL, as in the next three. */
const tt_type *tt_converted_type(const tt_node *node);
/* Whether its own type is TT_TYPE_CALLABLE. */
bool tt_is_callable(const tt_node *node);
/* Whether it is a call through a pointer of the type of `visitproc`, and of `traverseproc`. */
bool tt_calls_visitproc(const tt_node *node);
bool tt_calls_traverseproc(const tt_node *node);
bool tt_takes_visitproc(const tt_function *function);
/* The type of the parameter that takes an operand of a call. NULL for `this`, and among variable arguments. */
const tt_type *tt_parameter_type(const tt_node *call, size_t position);
/* Whether the two are written alike and hold no call, as `a->b[i]` twice. */
bool tt_node_same(const tt_node *left, const tt_node *right);
/* The operand that initializes the named field of an aggregate, or NULL. */
tt_node *tt_aggregate_field(const tt_node *aggregate, const char *field);
/* Where a reader sees the token: itself, or the name of the outermost macro that wrote it. */
tt_span tt_place_span(tt_place place);
/* The position of a parameter in its function's, or -1. */
int tt_parameter_index(const tt_variable *variable);

uint32_t tt_name_hash(const char *name);
/* Sorts and drops repeats. */
void tt_hashes_sort(tt_hashes *hashes);
bool tt_hashes_have(const tt_hashes *hashes, uint32_t hash);
/* Equal for needs that ask the same, of whichever unit. */
const char *tt_need_text(tt_arena *arena, const tt_need *need);
/* The copy concerns any unit. */
tt_need tt_need_copy(tt_arena *arena, const tt_need *need);

/* Sets the `parent` of each node. */
void tt_body_link(tt_body *body);

/* The stored form, for pipes and the cache. */
void tt_unit_write(tt_buffer *out, tt_unit *unit);
/* NULL when the bytes are not a unit. */
tt_unit *tt_unit_read(tt_arena *arena, const void *bytes, size_t size);
/* A listing for developers. */
void tt_unit_dump(tt_buffer *out, const tt_unit *unit);

TT_END_DECLS

#endif
