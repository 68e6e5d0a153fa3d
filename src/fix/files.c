/* Which of the project's files see each other. It goes by the text, as most files are never parsed. */
#include "internal.h"

#include <string.h>

typedef TT_VEC(const tt_strings *) groups;

struct tt_file_index {
    tt_strings all;
    tt_map groups_of; /* For each file, the files of each translation unit that has it. */
    tt_map near;
    tt_map included; /* For each directive its file, or "". */
};

static void add_group(tt_fixer *fixer, tt_strings files)
{
    tt_strings *group = TT_NEW(fixer->arena, tt_strings);
    *group = files;
    TT_EACH (path, files) {
        groups **own = (groups **)tt_map_slot(fixer->arena, &fixer->files->groups_of, *path, strlen(*path));
        if (!*own) {
            *own = TT_NEW(fixer->arena, groups);
            TT_PUSH(fixer->arena, fixer->files->all, *path);
        }
        TT_PUSH(fixer->arena, **own, group);
    }
}

static void add_job(tt_fixer *fixer, tt_map *added, const tt_job *job)
{
    if (!tt_map_add(fixer->arena, added, job->file))
        return;
    add_group(fixer, tt_project_job_files(fixer->arena, fixer->check->project, job).paths);
}

static void add_unit(tt_fixer *fixer, const tt_unit *unit)
{
    tt_strings files = {0};
    TT_EACH (file, unit->files)
        TT_PUSH(fixer->arena, files, file->path);
    add_group(fixer, files);
}

static struct tt_file_index *file_index(tt_fixer *fixer)
{
    if (fixer->files)
        return fixer->files;
    fixer->files = TT_NEW(fixer->arena, struct tt_file_index);
    tt_project *project = fixer->check->project;
    if (fixer->check->whole_program) {
        tt_map added = {0};
        TT_EACH (build, project->builds)
            TT_EACH (job, build->jobs)
                add_job(fixer, &added, job);
        /* A file that no build compiles, such as an excluded one, may still use a helper. */
        tt_strings listed = tt_project_files(project);
        TT_EACH (path, listed)
            if (!tt_map_get(&fixer->files->groups_of, *path))
                add_job(fixer, &added, &(tt_job){.file = *path});
    }
    /* The parser also knows the files that macros name. */
    tt_map units = {0};
    TT_EACH (diagnostic, fixer->check->diagnostics) {
        const tt_unit *unit = tt_unit_of(*diagnostic);
        if (unit && tt_map_add(fixer->arena, &units, unit->file))
            add_unit(fixer, unit);
    }
    tt_strings_sort(&fixer->files->all);
    return fixer->files;
}

const tt_strings *tt_files_near(tt_fixer *fixer, const char *path)
{
    struct tt_file_index *index = file_index(fixer);
    tt_strings *near = path ? tt_map_get(&index->near, path) : &index->all;
    if (near)
        return near;
    near = TT_NEW(fixer->arena, tt_strings);
    tt_map_set(fixer->arena, &index->near, path, near);
    tt_arena *scratch = tt_arena_new();
    tt_map seen = {0};
    tt_map_add(scratch, &seen, path);
    TT_PUSH(fixer->arena, *near, path);
    const groups *own = tt_map_get(&index->groups_of, path);
    for (size_t i = 0; own && i < own->count; i++)
        TT_EACH (file, *own->items[i])
            if (tt_map_add(scratch, &seen, *file))
                TT_PUSH(fixer->arena, *near, *file);
    tt_arena_free(scratch);
    tt_strings_sort(near);
    return near;
}

const char *tt_included_file(tt_fixer *fixer, const tt_text *text, const tt_directive *include)
{
    if (include->kind != TT_DIRECTIVE_INCLUDE)
        return NULL;
    const char **known =
        (const char **)tt_map_slot(fixer->arena, &file_index(fixer)->included, (const void *)&include, sizeof(void *));
    if (!*known) {
        const char *path = text->source->path;
        const char *found =
            tt_project_resolve(fixer->check->project, path, tt_directive_header(fixer->arena, text, include),
                               (tt_include_path){.files = tt_files_near(fixer, path)});
        *known = found ? found : "";
    }
    return **known ? *known : NULL;
}

/* Adds what the file includes under no #if, at any depth. False when that leads back to `start`. */
static bool add_with_includes(tt_fixer *fixer, tt_strings *files, const char *path, const char *start)
{
    size_t next = files->count;
    if (!tt_strings_contain(files, path))
        TT_PUSH(fixer->arena, *files, path);
    for (; next < files->count; next++) {
        const tt_text *text = tt_text_of(fixer->sources, files->items[next]);
        if (!text || tt_equal(files->items[next], start))
            return false;
        TT_EACH (directive, text->directives) {
            if ((*directive)->kind != TT_DIRECTIVE_INCLUDE || tt_branch_at(text, (*directive)->span.begin))
                continue;
            const char *included = tt_included_file(fixer, text, *directive);
            if (included && !tt_strings_contain(files, included))
                TT_PUSH(fixer->arena, *files, included);
        }
    }
    return true;
}

tt_strings tt_files_before(tt_fixer *fixer, tt_span span)
{
    const tt_text *text = tt_text_of(fixer->sources, span.file);
    tt_strings files = {0};
    TT_EACH (directive, text->directives) {
        if ((*directive)->span.end > span.begin)
            break;
        const char *included = tt_included_file(fixer, text, *directive);
        size_t count = files.count;
        /* Of two headers that include each other, either may be read first. */
        if (included && tt_branch_within(tt_branch_at(text, span.begin), (*directive)->parent) &&
            !add_with_includes(fixer, &files, included, span.file))
            files.count = count;
    }
    return files;
}
