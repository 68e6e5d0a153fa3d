/* A Graphviz picture of what each root reaches. Every path that leads to a finding takes that finding's colour. */
#include "common.h"
#include "traverse_tidy/unicode.h"

#include <string.h>

/* What a node leads to: a tt_severity, or this. */
enum { CLEAN = -1 };

typedef struct node node;
typedef TT_VEC(node *) nodes;

/* One of the project's functions, or what one of them is reported for. */
struct node {
    size_t id;
    const char *name;
    const char *detail; /* The label's second line. */
    tt_span span;
    bool root, offence;
    int worst;
    nodes callers;
};

typedef struct {
    const tt_report_data *report;
    tt_arena *arena;
    nodes all;
    tt_map by_key;  /* To a node. */
    tt_map by_name; /* To the functions of that name. */
    tt_map edges;
} graph;

static node *add_node(graph *picture, const char *key, const char *name, const char *detail)
{
    node *added = TT_NEW(picture->arena, node);
    *added = (node){.id = picture->all.count, .name = name, .detail = detail, .worst = CLEAN};
    TT_PUSH(picture->arena, picture->all, added);
    tt_map_set(picture->arena, &picture->by_key, key, added);
    return added;
}

static nodes *functions_named(graph *picture, const char *name)
{
    void **slot = tt_map_slot(picture->arena, &picture->by_name, name, strlen(name));
    if (!*slot)
        *slot = TT_NEW(picture->arena, nodes);
    return *slot;
}

static node *function_at(graph *picture, const char *name, tt_span span)
{
    tt_place place = tt_place_in_bytes(picture->report, span);
    const char *key = tt_format(picture->arena, "function %u %s\n%s", span.begin, name, place.path);
    node *function = tt_map_get(&picture->by_key, key);
    if (!function) {
        function = add_node(picture, key, name, tt_format(picture->arena, "%s:%u", place.path, place.begin.line));
        function->span = span;
        nodes *namesakes = functions_named(picture, name);
        TT_PUSH(picture->arena, *namesakes, function);
    }
    return function;
}

/* The function called `name` whose body holds `span`: the last one that starts before it in its file. */
static node *function_around(graph *picture, const char *name, tt_span span)
{
    node *best = NULL;
    const nodes *namesakes = functions_named(picture, name);
    TT_EACH (each, *namesakes) {
        tt_span start = (*each)->span;
        if (tt_equal(start.file, span.file) && start.begin <= span.begin && (!best || start.begin > best->span.begin))
            best = *each;
    }
    if (!best && namesakes->count == 1)
        best = namesakes->items[0];
    return best ? best : function_at(picture, name, span);
}

static void add_edge(graph *picture, node *caller, node *callee)
{
    if (tt_map_add(picture->arena, &picture->edges, tt_format(picture->arena, "%zu %zu", caller->id, callee->id)))
        TT_PUSH(picture->arena, callee->callers, caller);
}

/* Raises `start` and all that reaches it to `severity`. */
static void mark(graph *picture, node *start, int severity)
{
    nodes pending = {0};
    TT_PUSH(picture->arena, pending, start);
    while (pending.count) {
        node *next = pending.items[--pending.count];
        if (next->worst >= severity)
            continue;
        next->worst = severity;
        TT_EACH (caller, next->callers)
            TT_PUSH(picture->arena, pending, *caller);
    }
}

static void add_finding(graph *picture, const tt_finding *finding)
{
    const tt_rule *rule = &tt_rules[finding->rule];
    node *function = function_around(picture, finding->function, finding->span);
    const char *callee = finding->callee ? finding->callee : finding->function;
    const char *key = tt_format(picture->arena, "offence %zu %s %s", function->id, rule->name, callee);
    if (tt_map_get(&picture->by_key, key))
        return;
    node *offence = add_node(picture, key, callee, rule->name);
    offence->offence = true;
    add_edge(picture, function, offence);
    mark(picture, offence, (int)rule->severity);
}

static void build(graph *picture)
{
    const tt_result *result = picture->report->result;
    TT_EACH (root, result->roots) {
        node *function = function_at(picture, root->function, root->span);
        if (!function->root)
            function->detail = tt_format(picture->arena, "%s, %s", root->slot, function->detail);
        function->root = true;
    }
    TT_EACH (call, result->calls) {
        node *caller = function_at(picture, call->caller, call->caller_span);
        add_edge(picture, caller, function_at(picture, call->callee, call->callee_span));
    }
    TT_EACH (finding, result->findings)
        if (finding->root && finding->function) /* A finding without a root lies outside traversal. */
            add_finding(picture, finding);
}

/* Graphviz reads backslash escapes and HTML entities even in a quoted label. */
static void write_label_text(tt_buffer *out, const char *text)
{
    for (text = tt_shown(out->arena, text); *text; text++) {
        if (*text == '&')
            tt_buffer_puts(out, "&amp;");
        else
            tt_buffer_printf(out, "%s%c", strchr("\"\\", *text) ? "\\" : "", *text);
    }
}

static const char *const LINES[] = {[TT_NOTE] = "#0969da", [TT_WARNING] = "#bf8700", [TT_ERROR] = "#cf222e"};
static const char *const FILLS[] = {[TT_NOTE] = "#ddf4ff", [TT_WARNING] = "#fff8c5", [TT_ERROR] = "#ffebe9"};

static void write_node(tt_buffer *out, const node *each)
{
    tt_buffer_printf(out, "  n%zu [label=\"", each->id);
    write_label_text(out, each->name);
    tt_buffer_puts(out, "\\n");
    write_label_text(out, each->detail);
    tt_buffer_puts(out, each->root ? "\", peripheries=2" : "\"");
    if (each->worst != CLEAN)
        tt_buffer_printf(out, ", color=\"%s\"", LINES[each->worst]);
    if (each->offence && each->worst != CLEAN)
        tt_buffer_printf(out, ", style=\"rounded,filled\", fillcolor=\"%s\"", FILLS[each->worst]);
    tt_buffer_puts(out, "];\n");
}

static void write_edges_to(tt_buffer *out, const node *callee)
{
    TT_EACH (caller, callee->callers) {
        tt_buffer_printf(out, "  n%zu -> n%zu", (*caller)->id, callee->id);
        if (callee->worst != CLEAN)
            tt_buffer_printf(out, " [color=\"%s\", penwidth=2]", LINES[callee->worst]);
        tt_buffer_puts(out, ";\n");
    }
}

void tt_report_dot(tt_buffer *out, const tt_report_data *report)
{
    graph picture = {.report = report, .arena = report->arena};
    build(&picture);
    tt_buffer_puts(out, "digraph traversal {\n"
                        "  rankdir=LR;\n"
                        "  node [shape=box, fontname=\"Helvetica\", fontsize=10, color=\"#8c959f\"];\n"
                        "  edge [color=\"#8c959f\"];\n");
    TT_EACH (each, picture.all)
        write_node(out, *each);
    TT_EACH (each, picture.all)
        write_edges_to(out, *each);
    tt_buffer_puts(out, "}\n");
}
