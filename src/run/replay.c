/* The stored form of a run: the hash of its plan, its later observations, and its result. */
#include "replay.h"

#include "traverse_tidy/hash.h"

#include <assert.h>

#define CODE_EACH(codec, vec, function) \
    do {                                \
        TT_CODE_VEC(codec, vec);        \
        TT_EACH (item, vec)             \
            function(codec, item);      \
    } while (0)

/* A field that is added to one of these must be coded here too. */
#define CODES_ALL_OF(type, size) static_assert(sizeof(void *) != 8 || sizeof(type) == (size), #type " has changed")

static void code_span(tt_codec *codec, tt_span *span)
{
    tt_codec_optional(codec, &span->file);
    TT_CODE(codec, span->begin, UINT32_MAX);
    TT_CODE(codec, span->end, UINT32_MAX);
}

static void code_error(tt_codec *codec, tt_error *error)
{
    CODES_ALL_OF(tt_error, 32);
    tt_codec_optional(codec, &error->file);
    tt_codec_optional(codec, &error->message);
    tt_codec_strings(codec, &error->files);
}

static void code_root(tt_codec *codec, tt_root *root)
{
    CODES_ALL_OF(tt_root, 48);
    tt_codec_optional(codec, &root->function);
    tt_codec_optional(codec, &root->slot);
    code_span(codec, &root->span);
    code_span(codec, &root->registration);
}

static void code_step(tt_codec *codec, tt_step *step)
{
    CODES_ALL_OF(tt_step, 40);
    tt_codec_optional(codec, &step->function);
    code_span(codec, &step->span);
    tt_codec_optional(codec, &step->message);
    TT_CODE(codec, step->registration, 1);
}

static void code_edit(tt_codec *codec, tt_edit *edit)
{
    CODES_ALL_OF(tt_edit, 24);
    code_span(codec, &edit->span);
    tt_codec_optional(codec, &edit->text);
}

static void code_fix(tt_codec *codec, tt_fix **fix)
{
    CODES_ALL_OF(tt_fix, 32);
    if (!tt_codec_number(codec, *fix != NULL, 1))
        return;
    if (!*fix)
        *fix = TT_NEW(codec->arena, tt_fix);
    TT_CODE(codec, (*fix)->safe, 1);
    tt_codec_optional(codec, &(*fix)->title);
    CODE_EACH(codec, (*fix)->edits, code_edit);
}

static void code_finding(tt_codec *codec, tt_finding *finding)
{
    CODES_ALL_OF(tt_finding, 112);
    TT_CODE(codec, finding->rule, TT_RULE_COUNT - 1);
    tt_codec_optional(codec, &finding->message);
    tt_codec_optional(codec, &finding->callee);
    tt_codec_optional(codec, &finding->function);
    tt_codec_optional(codec, &finding->root);
    code_span(codec, &finding->span);
    CODE_EACH(codec, finding->chain, code_step);
    CODE_EACH(codec, finding->notes, code_step);
    code_fix(codec, &finding->fix);
    tt_codec_strings(codec, &finding->builds);
}

static void code_call(tt_codec *codec, tt_call_edge *call)
{
    CODES_ALL_OF(tt_call_edge, 48);
    tt_codec_optional(codec, &call->caller);
    tt_codec_optional(codec, &call->callee);
    code_span(codec, &call->caller_span);
    code_span(codec, &call->callee_span);
}

static void code_member(tt_codec *codec, tt_member_summary *member)
{
    CODES_ALL_OF(tt_member_summary, 80);
    const char **texts[] = {&member->name,    &member->ownership, &member->holds,
                            &member->visited, &member->cleared,   &member->released};
    for (size_t i = 0; i < TT_COUNT(texts); i++)
        tt_codec_optional(codec, texts[i]);
    code_span(codec, &member->span);
    code_span(codec, &member->evidence);
}

static void code_type(tt_codec *codec, tt_type_summary *type)
{
    CODES_ALL_OF(tt_type_summary, 88);
    const char **texts[] = {&type->name, &type->kind,         &type->record,   &type->base,
                            &type->gc,   &type->subclassable, &type->unchecked};
    for (size_t i = 0; i < TT_COUNT(texts); i++)
        tt_codec_optional(codec, texts[i]);
    code_span(codec, &type->span);
    CODE_EACH(codec, type->members, code_member);
}

static void code_result(tt_codec *codec, tt_result *result)
{
    CODES_ALL_OF(tt_result, 216);
    CODE_EACH(codec, result->roots, code_root);
    CODE_EACH(codec, result->findings, code_finding);
    CODE_EACH(codec, result->errors, code_error);
    CODE_EACH(codec, result->left_out, code_error);
    CODE_EACH(codec, result->undeclared, code_error);
    tt_codec_strings(codec, &result->unresolved);
    CODE_EACH(codec, result->calls, code_call);
    CODE_EACH(codec, result->types, code_type);
    TT_CODE(codec, result->lists_types, 1);
    TT_CODE(codec, result->suggests_gc_rules, 1);
    tt_codec_strings(codec, &result->remarks);
    tt_codec_strings(codec, &result->builds);
    size_t *counts[] = {&result->files, &result->parsed, &result->cached, &result->suppressed, &result->baselined};
    for (size_t i = 0; i < TT_COUNT(counts); i++)
        TT_CODE(codec, *counts[i], SIZE_MAX);
    tt_codec_optional(codec, &result->listing);
}

static void code_observation(tt_codec *codec, tt_observation *seen)
{
    TT_CODE(codec, seen->question, TT_QUESTION_COUNT - 1);
    tt_codec_bytes(codec, &seen->subject, &seen->size);
    TT_CODE(codec, seen->answer, UINT64_MAX);
}

/* The settings have taken in the options that are not named here, or those cannot change a result. */
static void write_request(tt_codec *writer, tt_project *project)
{
    CODES_ALL_OF(tt_options, 144);
    tt_options options = *project->options;
    tt_settings *settings = &project->settings;
    tt_codec_string(writer, &options.folder);
    tt_codec_optional(writer, &options.database_folder);
    tt_strings *lists[] = {&options.paths,     &options.flags,   &options.pythons, &project->paths,
                           &settings->exclude, &settings->flags, &settings->allow, &settings->roots};
    for (size_t i = 0; i < TT_COUNT(lists); i++)
        tt_codec_strings(writer, lists[i]);
    const bool switches[] = {options.free_threaded, options.types_if_known, options.call_graph,
                             options.dump_ir,       settings->strict,       settings->show_types};
    tt_buffer_add(writer->out, switches, sizeof switches);
    tt_buffer_add(writer->out, settings->enabled, sizeof settings->enabled);
    tt_buffer_printf(writer->out, "%d %s", settings->min_python, project->root);
}

/* Clang reads the response files, so only the jobs show what those hold. */
static uint64_t hash_plan(const tt_journal *journal, const tt_project *project)
{
    tt_buffer plan = {.arena = tt_arena_new()};
    tt_codec writer = tt_codec_writer(&plan);
    TT_EACH (seen, journal->observations)
        code_observation(&writer, seen);
    TT_EACH (build, project->builds)
        TT_EACH (job, build->jobs)
            tt_codec_strings(&writer, &job->arguments);
    uint64_t hash = tt_hash(plan.data, plan.size);
    tt_arena_free(plan.arena);
    return hash;
}

tt_replay tt_replay_prepare(tt_cache *cache, tt_journal *journal, tt_project *project)
{
    tt_replay replay = {.cache = cache,
                        .journal = journal,
                        .key.arena = project->arena,
                        .plan = hash_plan(journal, project),
                        .planned = journal->observations.count};
    tt_buffer_puts(&replay.key, "result\n");
    tt_codec writer = tt_codec_writer(&replay.key);
    write_request(&writer, project);
    return replay;
}

bool tt_replay_load(tt_result *result, const tt_replay *replay)
{
    tt_codec reader = tt_cache_read(replay->cache, &replay->key);
    if (tt_codec_number(&reader, 0, UINT64_MAX) != replay->plan)
        return false;
    tt_observations later = {0};
    CODE_EACH(&reader, later, code_observation);
    TT_EACH (seen, later)
        if (reader.failed || !tt_journal_confirms(seen))
            return false;
    tt_result stored = {0};
    code_result(&reader, &stored);
    if (reader.failed)
        return false;
    stored.cached += stored.parsed;
    stored.parsed = 0;
    *result = stored;
    return true;
}

void tt_replay_store(const tt_replay *replay, tt_result *result)
{
    const tt_observations *all = &replay->journal->observations;
    tt_observations later = {.items = all->items + replay->planned, .count = all->count - replay->planned};
    tt_buffer value = {.arena = tt_arena_new()};
    tt_codec writer = tt_codec_writer(&value);
    tt_codec_number(&writer, replay->plan, UINT64_MAX);
    CODE_EACH(&writer, later, code_observation);
    code_result(&writer, result);
    tt_cache_write(replay->cache, &replay->key, &value);
    tt_arena_free(value.arena);
}
