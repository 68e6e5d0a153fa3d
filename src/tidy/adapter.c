/* Runs the steps for one unit, and turns the result into clang-tidy's flat list of diagnostics. */
#include "tidy.h"
#include "traverse_tidy/os.h"

struct tt_tidy_session {
    tt_arena *arena;
    const char *file;
    tt_tidy_setup setup;
    tt_origins origins;
    tt_result result;
};

const char *tt_tidy_rule(size_t index)
{
    return index < TT_RULE_COUNT ? tt_rules[index].name : NULL;
}

tt_tidy_session *tt_tidy_begin(const tt_tidy_request *request, tt_sources *sources)
{
    tt_arena *arena = sources->arena;
    tt_tidy_session *session = TT_NEW(arena, tt_tidy_session);
    *session = (tt_tidy_session){.arena = arena, .file = tt_path_real(arena, request->file)};
    session->setup = tt_tidy_open(&session->result.errors, request, sources);
    tt_project *project = session->setup.project;
    session->origins =
        (tt_origins){.arena = arena, .ownership = project ? &project->ownership : TT_NEW(arena, tt_ownership)};
    return session;
}

tt_classifier tt_tidy_classifier(tt_tidy_session *session)
{
    return (tt_classifier){.context = &session->origins, .origin = tt_origin_of};
}

static void add_notes(tt_tidy_diagnostics *all, tt_arena *arena, const char *rule, const tt_steps *steps)
{
    TT_EACH (step, *steps)
        TT_PUSH(arena, *all,
                (tt_tidy_diagnostic){.rule = rule, .note = true, .span = step->span, .message = step->message});
}

static void add_finding(tt_tidy_diagnostics *all, tt_arena *arena, const tt_finding *finding)
{
    tt_tidy_diagnostic diagnostic = {
        .rule = tt_rules[finding->rule].name, .span = finding->span, .message = finding->message};
    if (finding->fix)
        TT_EACH (edit, finding->fix->edits)
            TT_PUSH(arena, diagnostic.edits, (tt_tidy_edit){.span = edit->span, .text = edit->text});
    TT_PUSH(arena, *all, diagnostic);
    add_notes(all, arena, diagnostic.rule, &finding->notes);
    add_notes(all, arena, diagnostic.rule, &finding->chain);
}

tt_tidy_diagnostics tt_tidy_finish(tt_tidy_session *session, tt_front *front)
{
    static tt_tidy_ledger ledger;
    tt_arena *arena = session->arena;
    tt_result *result = &session->result;
    if (!ledger.arena)
        ledger.arena = tt_arena_new();
    if (session->setup.project) {
        tt_tidy_check(result, session->setup.project, front);
        tt_tidy_arrange_fixes(&result->findings, &ledger, &session->setup, session->file);
    }
    tt_tidy_diagnostics all = {0};
    TT_EACH (error, result->errors) {
        const char *message = error->file ? tt_format(arena, "%s: %s", error->file, error->message) : error->message;
        TT_PUSH(arena, all, (tt_tidy_diagnostic){.message = message});
    }
    TT_EACH (finding, result->findings)
        add_finding(&all, arena, finding);
    return all;
}
