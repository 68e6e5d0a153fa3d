// No store to a function pointer is lost: it is followed, or the call is unresolved. // roots: 1
// RUN: cp %s . && %expect_calls -- %py315_flags
#include <Python.h>
#include <dlfcn.h>
#include <stdint.h>

#define UNSAFE(name) static void name(PyObject *op) { Py_INCREF(op); }
typedef void (*action)(PyObject *);
static void safe(PyObject *op) {}

UNSAFE(by_index) // expect: refcount
UNSAFE(in_other_array)
UNSAFE(by_cursor) // expect: refcount
UNSAFE(by_kept_address) // expect: refcount
UNSAFE(by_returned_address) // expect: refcount
UNSAFE(by_untyped_address) // expect: refcount
UNSAFE(by_bytes) // expect: refcount
UNSAFE(by_swap) // expect: refcount
UNSAFE(by_number) // expect: refcount
UNSAFE(on_heap) // expect: refcount
static action indexed[4] = {safe}, other_array[4] = {safe}, filled[4] = {safe}, *heap;
static action kept = safe, returned = safe, untyped = safe, copied = safe, swapped = safe, spare = by_swap;
static uintptr_t number;
static struct { action *where; } registry;
static void put(action *array, int index, action act) { array[index] = act; }
static action *place(void) { return &returned; }
static void put_untyped(void *where, void *what) { *(void **)where = what; }
static void swap(action *left, action *right) { action old = *left; *left = *right; *right = old; }
void fill_pointers(void)
{
    put(indexed, 1, by_index);
    put(other_array, 1, in_other_array);
    for (action *next = filled; next < filled + 4; next++)
        *next = by_cursor;
    registry.where = &kept;
    *registry.where = by_kept_address;
    *place() = by_returned_address;
    put_untyped(&untyped, by_untyped_address);
    action source = by_bytes;
    memcpy(&copied, &source, sizeof source);
    swap(&swapped, &spare);
    number = (uintptr_t)by_number;
    action *fresh = calloc(2, sizeof *fresh);
    fresh[1] = on_heap;
    heap = realloc(fresh, 4 * sizeof *fresh);
}

#define TABLE(name) struct name { action mark; }; static struct name name = {safe}
TABLE(overwritten);
TABLE(assigned);
TABLE(by_helper);
TABLE(untouched);
UNSAFE(by_memcpy) // expect: refcount
UNSAFE(by_assignment) // expect: refcount
UNSAFE(by_assigning_helper) // expect: refcount
UNSAFE(in_unused_table)
static const struct untouched unused = {in_unused_table};
static void copy_table(struct by_helper *to, const struct by_helper *from) { *to = *from; }
void fill_tables(void)
{
    static const struct overwritten debug = {by_memcpy};
    memcpy(&overwritten, &debug, sizeof debug);
    assigned = (struct assigned){by_assignment};
    copy_table(&by_helper, &(struct by_helper){by_assigning_helper});
}

struct plain { action run; };
struct longer { action run; int extra; };
struct nested { struct plain base; action more; };
struct vtable { action trace, destroy; };
struct on_heap { action first; };
struct like_on_heap { action other_name; };
#define HEAD PyObject_HEAD action shared;
typedef struct { HEAD void *opaque; struct plain *typed; const struct vtable *vtable; struct on_heap *copy; int kind; } Box;
typedef struct { HEAD int more; } LongBox;
UNSAFE(in_longer) // expect: refcount
UNSAFE(in_cast) // expect: refcount
UNSAFE(in_nested) // expect: refcount
UNSAFE(after_nested)
UNSAFE(in_vtable) // expect: refcount
UNSAFE(destroys)
UNSAFE(in_heap_copy) // expect: refcount
UNSAFE(in_long_box) // expect: refcount
UNSAFE(in_union) // expect: refcount
static struct plain plain = {safe};
static struct longer longer = {in_longer}, cast = {in_cast};
static struct nested nested = {{in_nested}, after_nested};
static const struct vtable vtables[] = {{safe, destroys}, {in_vtable, destroys}};
static union { action typed; void *raw; } either = {safe};
static void set_typed(Box *box, struct plain *table) { box->typed = table; }
void fill_box(Box *box, LongBox *long_box, int kind)
{
    box->opaque = kind ? (void *)&longer : (void *)&plain;
    set_typed(box, &plain);
    set_typed(box, (struct plain *)&cast);
    set_typed(box, (struct plain *)&nested);
    box->vtable = &vtables[kind];
    static const struct like_on_heap model = {in_heap_copy};
    box->copy = malloc(sizeof model);
    box->copy->first = safe;
    memcpy(box->copy, &model, sizeof model);
    box->shared = safe;
    long_box->shared = in_long_box;
    either.raw = (void *)in_union;
}

static action by_setter = safe, by_exported_setter = safe, loaded = safe, by_library = safe, tagged = safe, cleared = safe;
action exported = safe;
static struct published { action hook; } published = {safe};
static struct configured { action on_event; } configured = {safe};
static struct context { action each; } context = {safe};
static const struct replaced { action go; } fallback = {safe}, *replaced = &fallback, *imported = &fallback;
void set_table(const struct replaced *table) { replaced = table; }
static void set_hook(action act) { by_setter = act; }
void set_exported(action act) { by_exported_setter = act; }
void library_choose(action *), library_configure(struct configured *), library_remember(void *);
void fill_from_outside(void *library, uintptr_t bits)
{
    static void *api[] = {set_hook};
    set_hook(safe);
    PyCapsule_New(api, "m.api", NULL);
    PyCapsule_New(&published, "m.table", NULL);
    *(void **)&loaded = dlsym(library, "hook");
    library_choose(&by_library);
    library_configure(&configured);
    library_remember(&context);
    imported = PyCapsule_Import("other.table", 0);
    tagged = (action)(bits & ~1);
    memset(&cleared, 0, sizeof cleared);
}

static int walk(PyObject *op, visitproc visit, void *arg)
{
    Box *box = (Box *)op;
    indexed[box->kind](op);
    filled[box->kind](op);
    kept(op);
    returned(op);
    untyped(op);
    copied(op);
    swapped(op);
    ((action)number)(op);
    heap[box->kind](op);

    overwritten.mark(op);
    assigned.mark(op);
    by_helper.mark(op);
    untouched.mark(op);
    ((struct plain *)box->opaque)->run(op);
    box->typed->run(op);
    box->vtable->trace(op);
    box->copy->first(op);
    box->shared(op);
    either.typed(op);

    by_setter(op);           // expect: unresolved-call
    by_exported_setter(op);  // expect: unresolved-call
    exported(op);            // expect: unresolved-call
    published.hook(op);      // expect: unresolved-call
    loaded(op);              // expect: unresolved-call
    by_library(op);          // expect: unresolved-call
    configured.on_event(op); // expect: unresolved-call
    tagged(op);              // expect: unresolved-call
    replaced->go(op);        // expect: unresolved-call
    imported->go(op);        // expect: unresolved-call
    context.each(op);
    cleared(op);
    return 0;
}
PyTypeObject Type = {.tp_traverse = walk};
