/* Matches a run's findings against a baseline, and records them in one. */
#include "traverse_tidy/baseline.h"

#include "traverse_tidy/os.h"
#include "traverse_tidy/report.h"
#include "traverse_tidy/unicode.h"

#include <errno.h>
#include <string.h>

static void fail(tt_result *result, tt_project *project, const char *path, const char *message)
{
    TT_PUSH(project->arena, result->errors, (tt_error){.file = path, .message = message});
}

static tt_baseline_entry entry_for(tt_project *project, const tt_finding *finding)
{
    tt_arena *arena = project->arena;
    return (tt_baseline_entry){
        .rule = tt_rules[finding->rule].name,
        .file = tt_as_utf8(arena, tt_path_relative(arena, finding->span.file, project->root)),
        .function = tt_as_utf8(arena, finding->function ? finding->function : ""),
        .callee = tt_as_utf8(arena, finding->callee ? finding->callee : ""),
        .count = 1,
    };
}

static tt_baseline baseline_of(const tt_result *result, tt_project *project)
{
    tt_baseline found = {0};
    TT_EACH (finding, result->findings)
        TT_PUSH(project->arena, found, entry_for(project, finding));
    tt_baseline_normalize(&found);
    return found;
}

static size_t count_in(const tt_baseline *baseline, const tt_baseline_entry *key)
{
    const tt_baseline_entry *entry = tt_baseline_find(baseline, key);
    return entry ? entry->count : 0;
}

/* How many of the findings that `known` records this run would have seen, and did not. */
static size_t count_gone(tt_project *project, const tt_baseline_entry *known, const tt_baseline *found)
{
    tt_rule_id rule = tt_rule_find(known->rule);
    const char *file = tt_path_real(project->arena, tt_path_join(project->arena, project->root, known->file));
    if (rule == TT_RULE_COUNT || !project->settings.enabled[rule] || !tt_project_names(project, file))
        return 0;
    size_t count = count_in(found, known);
    return known->count > count ? known->count - count : 0;
}

/* Of findings that differ only in position, the first ones count as known. */
static void drop_known(tt_result *result, tt_project *project, const tt_baseline *baseline)
{
    size_t *used = TT_ARRAY(project->arena, size_t, baseline->count);
    size_t kept = 0;
    TT_EACH (finding, result->findings) {
        tt_baseline_entry key = entry_for(project, finding);
        const tt_baseline_entry *known = tt_baseline_find(baseline, &key);
        if (known && used[known - baseline->items]++ < known->count) {
            result->baselined++;
            continue;
        }
        if (known) {
            const char *message =
                tt_format(project->arena, "the baseline allows %s like this in '%s'; the new one may be an earlier one",
                          tt_counted(project->arena, known->count, "finding"), key.function);
            TT_PUSH(project->arena, finding->notes,
                    (tt_step){.function = finding->function, .span = finding->span, .message = message});
        }
        result->findings.items[kept++] = *finding;
    }
    result->findings.count = kept;
}

static void remark_on_stale(tt_result *result, tt_project *project, const tt_baseline *baseline)
{
    tt_baseline found = baseline_of(result, project);
    size_t gone = 0;
    TT_EACH (known, *baseline)
        gone += count_gone(project, known, &found);
    if (gone && !result->errors.count)
        TT_PUSH(project->arena, result->remarks,
                tt_format(project->arena, "the baseline has %s that this run did not see; --write-baseline updates it",
                          tt_counted(project->arena, gone, "finding")));
}

void tt_baseline_apply(tt_result *result, tt_project *project)
{
    const char *path = project->settings.baseline;
    if (!path)
        return;
    tt_baseline baseline = {0};
    const char *problem = NULL;
    size_t size = 0;
    const char *text = tt_file_read(&size, project->arena, path);
    if (!text) {
        fail(result, project, path,
             tt_format(project->arena, "cannot read the baseline: %s%s", strerror(errno),
                       errno == ENOENT ? "; --write-baseline creates one" : ""));
    } else if (!tt_baseline_parse(&baseline, &problem, project->arena, text, size)) {
        fail(result, project, path, problem);
    } else {
        remark_on_stale(result, project, &baseline);
        drop_known(result, project, &baseline);
    }
}

/* Reads the file that is about to be replaced. Returns why it must stay, or NULL. */
static const char *read_previous(tt_baseline *previous, tt_arena *arena, const char *path)
{
    size_t size = 0;
    const char *text = tt_file_read(&size, arena, path);
    if (!text)
        return errno == ENOENT ? NULL : tt_format(arena, "cannot write a baseline here: %s", strerror(errno));
    const char *problem = NULL;
    if (!size || tt_baseline_parse(previous, &problem, arena, text, size))
        return NULL;
    return tt_format(arena, "%s\nThe file was left as it is; delete it to start a new baseline.", problem);
}

/* Adds what `previous` knows beyond this run's reach to `found`, and says what became of the rest. */
static const char *carry_over(tt_baseline *found, tt_project *project, const tt_baseline *previous)
{
    tt_baseline unseen = {0};
    size_t kept = 0;
    size_t gone = 0;
    TT_EACH (known, *previous) {
        size_t dropped = count_gone(project, known, found);
        size_t seen = count_in(found, known);
        gone += dropped;
        if (!dropped && known->count > seen) {
            tt_baseline_entry rest = *known;
            rest.count -= seen;
            kept += rest.count;
            TT_PUSH(project->arena, unseen, rest);
        }
    }
    TT_EACH (entry, unseen)
        TT_PUSH(project->arena, *found, *entry);
    tt_baseline_normalize(found);
    tt_buffer outcome = {.arena = project->arena};
    if (gone)
        tt_buffer_printf(&outcome, "; dropped %zu that this run did not see", gone);
    if (kept)
        tt_buffer_printf(&outcome, "; kept %zu of files or rules that this run left out", kept);
    else if (!tt_project_names(project, project->root))
        tt_buffer_puts(&outcome, "; this run covered only part of the project");
    return tt_buffer_text(&outcome);
}

void tt_baseline_write(tt_result *result, tt_project *project, const char *path)
{
    tt_arena *arena = project->arena;
    tt_baseline previous = {0};
    const char *problem = result->errors.count ? "the baseline was not written, because not everything could be checked"
                                               : read_previous(&previous, arena, path);
    if (problem) {
        fail(result, project, path, problem);
        return;
    }
    tt_baseline found = baseline_of(result, project);
    const char *outcome = carry_over(&found, project, &previous);
    tt_buffer text = {.arena = arena};
    tt_baseline_print(&text, &found);
    if (!tt_file_replace(path, text.data, text.size)) {
        fail(result, project, path, tt_format(arena, "cannot write the baseline: %s", strerror(errno)));
        return;
    }
    TT_PUSH(arena, result->remarks,
            tt_format(arena, "wrote %s to %s%s", tt_counted(arena, result->findings.count, "finding"),
                      tt_path_relative(arena, path, project->options->folder), outcome));
    result->baselined += result->findings.count;
    result->findings.count = 0;
}
