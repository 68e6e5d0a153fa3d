/* A file can matter when its text, or that of a project header that it may include, has a wanted name or a macro
 * that could expand to one. Macros are taken by name from all headers, whichever of them a file includes. */
#include "relevance.h"

#include "digest.h"
#include "traverse_tidy/os.h"

#include <string.h>

typedef struct {
    tt_digest *digest;
    bool is_library; /* Only its macros count. */
    unsigned round;  /* In which the next two were found. */
    bool matters;
    tt_need_list needs;
} file_text;

struct tt_job_text {
    TT_VEC(file_text *) files;
    bool complete;
    bool cxx; /* Functions are also defined inside braces. */
};

typedef TT_VEC(const tt_digest_macro *) macro_list;

typedef struct {
    const char *glob;
    macro_list macros;
} paste;

struct tt_relevance {
    tt_project *project;
    tt_origins origins;
    tt_map files;
    tt_name_table users; /* For each name, the macros that mention it. */
    tt_map paste_of;
    TT_VEC(paste *) pastes;
    macro_list defining;
    /* The round's. */
    unsigned round;
    tt_arena *arena;
    const tt_wanted *wanted;
    tt_name_table suspects;   /* Macros that could expand to a wanted name, and names that hint at a root. */
    tt_name_table generators; /* Macros that could expand to a definition. */
};

tt_relevance *tt_relevance_new(tt_project *project)
{
    tt_relevance *relevance = TT_NEW(project->arena, tt_relevance);
    relevance->project = project;
    relevance->origins = (tt_origins){.arena = project->arena, .ownership = &project->ownership};
    relevance->users.arena = project->arena;
    return relevance;
}

static void index_macro(tt_relevance *relevance, const tt_digest_macro *macro)
{
    tt_arena *arena = relevance->project->arena;
    TT_EACH (hash, macro->mentions) {
        macro_list *users = tt_name_table_add(&relevance->users, *hash, sizeof *users);
        if (!users->count || users->items[users->count - 1] != macro)
            TT_PUSH(arena, *users, macro);
    }
    TT_EACH (glob, macro->pastes) {
        paste *same = tt_map_object(arena, &relevance->paste_of, *glob, strlen(*glob), sizeof *same);
        if (!same->glob)
            TT_PUSH(arena, relevance->pastes, same);
        same->glob = *glob;
        TT_PUSH(arena, same->macros, macro);
    }
    if (macro->defines)
        TT_PUSH(arena, relevance->defining, macro);
}

/* `name` is a real path, or the text itself of a -D option. */
static file_text *text_of(tt_relevance *relevance, const char *name)
{
    tt_project *project = relevance->project;
    file_text *file = tt_map_object(project->arena, &relevance->files, name, strlen(name), sizeof *file);
    if (file->digest)
        return file;
    const tt_source *source = name[0] == '/' ? tt_sources_get(project->sources, name) : NULL;
    const char *text = source ? source->text : tt_format(project->arena, "#define %s", name + strlen("-D"));
    file->digest = tt_digest_of(project->arena, text, source ? source->size : strlen(text));
    file->digest->doubtful |= name[0] == '/' && !source;
    file->is_library = source && tt_origin_of(&relevance->origins, name) != TT_FROM_PROJECT;
    TT_EACH (macro, file->digest->macros)
        index_macro(relevance, macro);
    return file;
}

tt_job_text *tt_relevance_read(tt_relevance *relevance, const tt_job *job)
{
    tt_arena *arena = relevance->project->arena;
    tt_job_text *text = TT_NEW(arena, tt_job_text);
    tt_strings paths = {0};
    text->complete = tt_project_job_files(&paths, relevance->project, job);
    text->cxx = tt_job_is_cxx(job);
    TT_EACH (path, paths) {
        file_text *file = text_of(relevance, *path);
        if (!file->is_library)
            TT_PUSH(arena, text->files, file);
    }
    TT_EACH (argument, job->arguments)
        if (tt_starts_with(*argument, "-D"))
            text_of(relevance, *argument);
    return text;
}

static void add_macros(tt_name_table *set, tt_strings *work, const macro_list *macros)
{
    for (size_t i = 0; macros && i < macros->count; i++) {
        bool *member = tt_name_table_add(set, tt_name_hash(macros->items[i]->name), sizeof *member);
        if (!*member)
            TT_PUSH(set->arena, *work, macros->items[i]->name);
        *member = true;
    }
}

/* Adds every macro that could expand to one of the names in `work`. */
static void close_over_macros(tt_relevance *relevance, tt_name_table *set, tt_strings work)
{
    bool *pasted = TT_ARRAY(set->arena, bool, relevance->pastes.count);
    while (work.count) {
        const char *name = work.items[--work.count];
        add_macros(set, &work, tt_name_table_find(&relevance->users, tt_name_hash(name)));
        for (size_t i = 0; i < relevance->pastes.count; i++) {
            if (!pasted[i] && tt_glob(relevance->pastes.items[i]->glob, name)) {
                pasted[i] = true;
                add_macros(set, &work, &relevance->pastes.items[i]->macros);
            }
        }
    }
}

void tt_relevance_aim(tt_relevance *relevance, tt_arena *arena, const tt_wanted *wanted)
{
    relevance->round++;
    relevance->arena = arena;
    relevance->wanted = wanted;
    relevance->suspects = relevance->generators = (tt_name_table){.arena = arena};
    tt_strings work = {0};
    add_macros(&relevance->generators, &work, &relevance->defining);
    close_over_macros(relevance, &relevance->generators, work);

    work = (tt_strings){0};
    const char *const *lists[] = {tt_list(TT_LIST_ROOT_TYPES), tt_list(TT_LIST_ROOT_HINTS)};
    for (size_t i = 0; i < TT_COUNT(lists); i++) {
        for (const char *const *name = lists[i]; *name; name++) {
            tt_name_table_add(&relevance->suspects, tt_name_hash(*name), sizeof(bool));
            TT_PUSH(arena, work, *name);
        }
    }
    TT_EACH (need, *wanted->all)
        if (!need->file)
            TT_PUSH(arena, work, need->name);
    close_over_macros(relevance, &relevance->suspects, work);
}

static bool has_any(const tt_name_table *set, const tt_hashes *hashes)
{
    TT_EACH (hash, *hashes)
        if (tt_name_table_find(set, *hash))
            return true;
    return false;
}

static void match_needs(tt_relevance *relevance, file_text *file, const tt_hashes *hashes, tt_need_kind kind)
{
    TT_EACH (hash, *hashes) {
        const tt_need_list *needs = tt_name_table_find(&relevance->wanted->anywhere, *hash);
        for (size_t i = 0; needs && i < needs->count; i++)
            if (needs->items[i]->kind == kind)
                TT_PUSH(relevance->arena, file->needs, needs->items[i]);
    }
}

static void study(tt_relevance *relevance, file_text *file, bool cxx)
{
    const tt_digest *digest = file->digest;
    file->needs = (tt_need_list){0};
    match_needs(relevance, file, &digest->code, TT_NEED_USES);
    match_needs(relevance, file, cxx ? &digest->code : &digest->heads, TT_NEED_BODY);
    /* In C++ a declaration can instantiate a template or run a constructor. */
    bool generates = cxx || has_any(&relevance->generators, &digest->declared);
    if (generates) {
        match_needs(relevance, file, &digest->declared, TT_NEED_USES);
        match_needs(relevance, file, &digest->declared, TT_NEED_BODY);
    }
    file->matters = digest->doubtful || file->needs.count || has_any(&relevance->suspects, &digest->code) ||
                    (generates && has_any(&relevance->suspects, &digest->declared));
}

bool tt_relevance_test(tt_need_list *needs, tt_relevance *relevance, const tt_job_text *text)
{
    /* Destructors and operators have no name of their own in the text. */
    const tt_name_table *anywhere = &relevance->wanted->anywhere;
    bool matters = !text->complete || (text->cxx && (tt_name_table_find(anywhere, tt_name_hash("~")) ||
                                                     tt_name_table_find(anywhere, tt_name_hash("operator"))));
    TT_EACH (each, text->files) {
        file_text *file = *each;
        unsigned round = (relevance->round * 2) + text->cxx;
        if (file->round != round)
            study(relevance, file, text->cxx);
        file->round = round;
        matters |= file->matters;
        TT_EACH (need, file->needs)
            TT_PUSH(relevance->arena, *needs, *need);
    }
    return matters;
}
