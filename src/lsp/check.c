/* Checks the workspaces with the editor's buffers in place of their files. While half-typed code keeps a file from
 * being parsed, the findings that came through it stay, and move with the text. */
#include "server.h"

#include "traverse_tidy/baseline.h"

static bool is_overtaken(void *context)
{
    tt_server *server = context;
    tt_lsp_show_progress(server);
    tt_lsp_handle_input(server, 0);
    return server->stale || server->exiting;
}

/* `seen` keeps out a second copy, as nested workspaces give. */
static void add_finding(tt_snapshot *snapshot, tt_map *seen, const tt_finding *finding)
{
    const char *key = tt_format(snapshot->arena, "%d %u %s\n%s", (int)finding->rule, finding->span.begin,
                                finding->callee ? finding->callee : "", finding->span.file);
    if (tt_map_add(snapshot->arena, seen, key))
        TT_PUSH(snapshot->arena, snapshot->findings, *finding);
}

static void check_workspace(tt_snapshot *snapshot, tt_map *seen, tt_server *server, const char *folder)
{
    tt_arena *arena = snapshot->arena;
    tt_options options = server->options;
    options.folder = folder;
    tt_project *project = tt_project_open(&snapshot->problems, arena, &options, &snapshot->sources);
    tt_result result = {0};
    const tt_observer observer = {.context = server, .progress = tt_lsp_note_progress, .cancelled = is_overtaken};
    if (!project || !tt_run(&result, project, &observer))
        return;
    tt_baseline_apply(&result, project);
    TT_EACH (finding, result.findings)
        add_finding(snapshot, seen, finding);
    TT_EACH (error, result.errors) {
        bool about_source = result.files && error->file && !tt_equal(error->file, project->settings.baseline);
        tt_errors *errors = about_source ? &snapshot->unchecked : &snapshot->problems;
        TT_PUSH(arena, *errors, *error);
        for (size_t i = 1; i < error->files.count; i++)
            TT_PUSH(arena, *errors,
                    (tt_error){.file = error->files.items[i], .message = error->message, .files = error->files});
    }
    TT_EACH (remark, result.remarks)
        TT_PUSH(arena, snapshot->remarks, *remark);
}

/* Finds the bytes of a span of `before` in `after`. False when they lie in the part of the file that changed. */
static bool follow(tt_span *span, tt_snapshot *before, tt_snapshot *after)
{
    const tt_source *old = span->file ? tt_sources_get(&before->sources, span->file) : NULL;
    const tt_source *new = old ? tt_sources_get(&after->sources, span->file) : NULL;
    if (!new)
        return false;
    span->file = new->path;
    size_t shorter = old->size < new->size ? old->size : new->size;
    size_t head = 0;
    while (head < shorter && old->text[head] == new->text[head])
        head++;
    if (span->end <= head)
        return true;
    size_t tail = 0;
    while (tail < shorter && old->text[old->size - tail - 1] == new->text[new->size - tail - 1])
        tail++;
    if (span->begin < old->size - tail)
        return false;
    span->begin = (uint32_t)(span->begin + new->size - old->size);
    span->end = (uint32_t)(span->end + new->size - old->size);
    return true;
}

static bool is_unchecked(const tt_snapshot *snapshot, const char *file)
{
    TT_EACH (error, snapshot->unchecked)
        if (tt_equal(error->file, file))
            return true;
    return false;
}

/* A finding that was made in spite of a file's errors would be made again, if it still stood. */
static bool is_hidden_by(const char *file, const tt_snapshot *after, const tt_snapshot *before, bool was_carried)
{
    return is_unchecked(after, file) && (was_carried || !is_unchecked(before, file));
}

static bool may_be_hidden(const tt_snapshot *after, const tt_snapshot *before, const tt_finding *finding)
{
    bool was_carried = !finding->function;
    TT_EACH (step, finding->chain)
        if (is_hidden_by(step->span.file, after, before, was_carried))
            return true;
    return is_hidden_by(finding->span.file, after, before, was_carried);
}

/* The copy has no fix, since nothing shows that the fix is still right. */
static void carry_over(tt_snapshot *after, tt_map *seen, tt_snapshot *before, const tt_finding *finding)
{
    tt_arena *arena = after->arena;
    tt_finding copy = {.rule = finding->rule,
                       .message = tt_strdup(arena, finding->message),
                       .callee = finding->callee ? tt_strdup(arena, finding->callee) : NULL,
                       .span = finding->span};
    if (!follow(&copy.span, before, after))
        return;
    TT_EACH (step, finding->chain) {
        tt_step moved = {.span = step->span, .message = tt_strdup(arena, step->message)};
        if (follow(&moved.span, before, after))
            TT_PUSH(arena, copy.chain, moved);
    }
    TT_EACH (build, finding->builds)
        TT_PUSH(arena, copy.builds, tt_strdup(arena, *build));
    add_finding(after, seen, &copy);
}

static bool was_unresolved(const tt_snapshot *snapshot, const char *callee)
{
    TT_EACH (finding, snapshot->findings)
        if (finding->rule == TT_RULE_UNRESOLVED_CALL && tt_equal(finding->callee, callee))
            return true;
    return false;
}

static bool has_unchecked_document(const tt_server *server, const tt_snapshot *snapshot)
{
    TT_EACH (error, snapshot->unchecked)
        if (tt_lsp_document_at(server, error->file))
            return true;
    return false;
}

/* Calls into a buffer that has stopped parsing have lost their bodies only for the moment. */
static void drop_newly_unresolved(tt_snapshot *after, const tt_snapshot *before)
{
    size_t kept = 0;
    TT_EACH (finding, after->findings)
        if (finding->rule != TT_RULE_UNRESOLVED_CALL || was_unresolved(before, finding->callee))
            after->findings.items[kept++] = *finding;
    after->findings.count = kept;
}

static void bridge_errors(tt_snapshot *after, tt_map *seen, const tt_server *server)
{
    if (has_unchecked_document(server, after))
        drop_newly_unresolved(after, server->snapshot);
    TT_EACH (finding, server->snapshot->findings)
        if (may_be_hidden(after, server->snapshot, finding))
            carry_over(after, seen, server->snapshot, finding);
}

void tt_snapshot_free(tt_snapshot *snapshot)
{
    if (snapshot)
        tt_arena_free(snapshot->arena);
}

bool tt_lsp_check(tt_server *server)
{
    tt_arena *arena = tt_arena_new();
    tt_snapshot *snapshot = TT_NEW(arena, tt_snapshot);
    *snapshot = (tt_snapshot){.arena = arena, .sources = {.arena = arena}};
    TT_EACH (document, server->documents)
        tt_sources_overlay(&snapshot->sources, document->path, document->source->text, document->source->size);

    tt_map seen = {0};
    server->stale = false;
    server->checking = true;
    tt_lsp_start_progress(server);
    for (size_t index = 0; index < server->workspaces.count && !is_overtaken(server); index++)
        check_workspace(snapshot, &seen, server, server->workspaces.items[index].path);
    bool overtaken = is_overtaken(server);
    server->checking = false;
    tt_lsp_end_progress(server);
    if (overtaken) {
        tt_snapshot_free(snapshot);
        return false;
    }
    if (server->snapshot)
        bridge_errors(snapshot, &seen, server);
    tt_snapshot_free(server->snapshot);
    server->snapshot = snapshot;
    return true;
}
