/* Resolves #include directives without preprocessing, and follows them within the project. */
#include "installed.h"
#include "plan.h"
#include "state.h"
#include "templates.h"
#include "traverse_tidy/os.h"
#include "tree.h"

#include <string.h>

/* The path of the header if it is found without the include path, or NULL. */
static const char *find_beside(tt_project *project, const char *folder, tt_header header)
{
    if (!header.quoted && header.name[0] != '/')
        return NULL;
    const tt_tree *tree = project->state->tree;
    const char *path = tt_path_join(project->arena, folder, header.name);
    if (tree && tt_map_get(&tree->by_path, path))
        return path;
    bool listed = tree && !strchr(header.name, '/') && tt_map_get(&tree->folders, folder);
    return !listed && tt_is_file(path) ? path : NULL;
}

static const char *find_only_match(tt_arena *arena, const tt_strings *files, const char *name)
{
    const char *ending = tt_format(arena, "/%s", name);
    const char *found = NULL;
    TT_EACH (file, *files) {
        if (!tt_ends_with(*file, ending))
            continue;
        if (found)
            return NULL;
        found = *file;
    }
    return found;
}

const char *tt_project_resolve(tt_project *project, const char *includer, tt_header header, tt_include_path path)
{
    tt_arena *arena = project->arena;
    if (!header.name)
        return NULL;
    const char *found = find_beside(project, tt_path_parent(arena, includer), header);
    const char *folder = !found && path.arguments ? tt_plan_lookup(project, path.arguments, header.name) : NULL;
    if (folder)
        found = tt_path_join(arena, folder, header.name);
    if (!found)
        return path.files ? find_only_match(arena, path.files, header.name) : NULL;
    return project->state->tree ? tt_tree_add(project->state->tree, found)->path : tt_path_real(arena, found);
}

static void add_include(tt_tree *tree, tt_tree_file *file, const char *folder, tt_outline_include written)
{
    tt_include include = {
        .name = written.header.name, .quoted = written.header.quoted, .conditional = written.conditional};
    const char *beside = find_beside(tree->project, folder, written.header);
    if (beside)
        include.beside = tt_tree_add(tree, beside);
    else
        include.matches = tt_tree_matches(tree, include.name);
    TT_PUSH(tree->project->arena, file->includes, include);
}

void tt_includes_scan(tt_tree *tree, tt_tree_file *file)
{
    tt_project *project = tree->project;
    tt_source *source = file->scanned ? NULL : tt_sources_get(project->sources, file->path);
    file->scanned = true;
    if (!source)
        return;
    const tt_outline *outline = tt_outline_of(&project->outlines, source);
    const char *folder = tt_path_parent(project->arena, file->spelling);
    TT_EACH (include, outline->includes)
        add_include(tree, file, folder, *include);
    TT_EACH (macro, outline->computed_includes)
        file->computed_include |= !tt_list_has(TT_LIST_ITERATING_MACROS, *macro);
    TT_EACH (macro, outline->macros) {
        if (!tt_list_matches(TT_LIST_ITERATED_FILES, macro->name))
            continue;
        file->computed_include |= !macro->header.name;
        if (macro->header.name) /* The library includes it, so it is not looked for beside this file. */
            add_include(tree, file, folder,
                        (tt_outline_include){.header.name = macro->header.name, .conditional = true});
    }
}

tt_tree_file *tt_include_target(const tt_include *include, const tt_tree_file *includer)
{
    const tt_tree_entry *nearest = tt_tree_nearest(&include->matches, includer->spelling);
    return nearest ? nearest->file : include->beside;
}

static void visit(tt_tree_files *files, tt_arena *arena, const tt_tree *tree, tt_tree_file *file)
{
    if (file && file->visit != tree->visits) {
        file->visit = tree->visits;
        TT_PUSH(arena, *files, file);
    }
}

static bool is_on_path(tt_tree *tree, const tt_strings *arguments, const tt_tree_entry *match, const char *name)
{
    TT_EACH (argument, *arguments) {
        const char *folder = tt_flag_include_folder(*argument);
        if (folder && tt_plan_has(tree->project, folder, name) &&
            tt_tree_add(tree, tt_path_join(tree->project->arena, folder, name)) == match->file)
            return true;
    }
    return false;
}

/* Where a folder of the flags has the header, no other match is tried. */
static void visit_matches(tt_tree_files *files, tt_arena *arena, tt_tree *tree, const tt_include *include,
                          const tt_strings *arguments)
{
    bool is_found = include->matches.count > 1 && tt_plan_lookup(tree->project, arguments, include->name);
    TT_EACH (match, include->matches)
        if (match->file->visit != tree->visits && (!is_found || is_on_path(tree, arguments, match, include->name)))
            visit(files, arena, tree, match->file);
}

static void prepare_outlines(tt_tree *tree, tt_arena *arena, const tt_tree_files *files, size_t first)
{
    tt_project *project = tree->project;
    tt_source_list sources = {0};
    for (size_t i = first; i < files->count; i++) {
        const tt_source *source =
            files->items[i]->scanned ? NULL : tt_sources_get(project->sources, files->items[i]->path);
        if (source)
            TT_PUSH(arena, sources, source);
    }
    if (sources.count > 1)
        tt_outlines_prepare(&project->outlines, &sources, tt_job_count(project->options->jobs));
}

/* With `arguments`, every file that a directive could name under those flags counts, and not only the nearest. */
static void close_includes(tt_tree_files *files, tt_arena *arena, tt_tree *tree, tt_reach reach,
                           const tt_strings *arguments)
{
    tree->visits++;
    TT_EACH (file, *files)
        (*file)->visit = tree->visits;
    for (size_t i = 0, prepared = 0; i < files->count; i++) {
        if (i == prepared) {
            prepare_outlines(tree, arena, files, i);
            prepared = files->count;
        }
        tt_tree_file *file = files->items[i];
        tt_includes_scan(tree, file);
        TT_EACH (include, file->includes) {
            if (arguments && file->linked) /* It has other neighbours under its other name. */
                TT_EACH (match, tt_tree_matches(tree, include->name))
                    visit(files, arena, tree, match->file);
            else if (arguments && !include->beside)
                visit_matches(files, arena, tree, include, arguments);
            if (reach != TT_REACH_CERTAIN || !include->conditional)
                visit(files, arena, tree, tt_include_target(include, file));
        }
    }
}

void tt_includes_close(tt_tree_files *files, tt_arena *arena, tt_tree *tree, tt_reach reach)
{
    close_includes(files, arena, tree, reach, NULL);
}

/* The file of an -include or -imacros. */
static void add_forced(tt_tree_files *files, tt_arena *arena, tt_tree *tree, const char *name)
{
    if (*name == '/') {
        TT_PUSH(arena, *files, tt_tree_add(tree, name));
        return;
    }
    tt_tree_entries matches = tt_tree_matches(tree, name);
    TT_EACH (match, matches)
        TT_PUSH(arena, *files, match->file);
}

/* The job's include folders that are neither the project's nor an interpreter's. */
static tt_strings foreign_folders(tt_arena *arena, tt_project *project, const tt_job *job)
{
    tt_strings folders = {0};
    TT_EACH (argument, job->arguments) {
        const char *folder = tt_flag_include_folder(*argument);
        folder = folder ? tt_tree_real_folder(project->state->tree, folder) : NULL;
        if (folder && !tt_project_owns(project, folder) && !tt_strings_contain(&project->ownership.libraries, folder) &&
            !tt_plan_has(project, folder, "Python.h"))
            TT_PUSH(arena, folders, folder);
    }
    return folders;
}

/* Adds the header if a foreign folder has it, or one that is not listed. False when a job that is known to be built
 * surely lacks it. */
static bool follow_outside(tt_tree_files *files, tt_arena *arena, tt_project *project, const tt_job *job,
                           const tt_strings *foreign, const tt_include *include)
{
    tt_tree *tree = project->state->tree;
    TT_EACH (folder, *foreign)
        if (tt_plan_has(project, *folder, include->name))
            visit(files, arena, tree, tt_tree_add(tree, tt_path_join(project->arena, *folder, include->name)));
    if (!include->quoted || tt_plan_lookup(project, &job->arguments, include->name) ||
        tt_plan_has(project, "/usr/include", include->name) || tt_list_matches(TT_LIST_COMPILER_HEADERS, include->name))
        return true;
    tt_tree_entries generated = tt_tree_matches(tt_tree_with_skipped(project), include->name);
    TT_EACH (match, generated)
        visit(files, arena, tree, tt_tree_add(tree, match->spelling));
    const char *template = NULL;
    bool has_stand_in =
        !generated.count && !project->state->has_database && tt_is_configured(&template, project, job, include->name);
    if (template)
        visit(files, arena, tree, tt_tree_add(tree, template));
    return has_stand_in || include->conditional || !job->required ||
           (!generated.count && tt_installed_flags(project, job, include->name).count);
}

tt_job_files tt_project_job_files(tt_arena *arena, tt_project *project, const tt_job *job)
{
    tt_tree *tree = project->state->tree;
    tt_arena *scratch = tt_arena_new();
    tt_job_files files = {0};
    tt_tree_files reached = {0};
    TT_PUSH(scratch, reached, tt_tree_add(tree, job->file));
    for (size_t i = 0; i < job->arguments.count; i++) {
        const char *argument = job->arguments.items[i];
        if (tt_starts_with(argument, "-D"))
            files.has_computed_include |= tt_list_matches(TT_LIST_ITERATED_FILES, argument + strlen("-D"));
        else if (tt_starts_with(argument, "-imacros"))
            add_forced(&reached, scratch, tree, argument + strlen("-imacros"));
        else if (tt_equal(argument, "-include") && i + 2 < job->arguments.count)
            add_forced(&reached, scratch, tree, job->arguments.items[i + 2]);
    }
    tt_strings foreign = foreign_folders(scratch, project, job);
    tt_tree_files certain = {0};
    TT_EACH (file, reached)
        TT_PUSH(scratch, certain, *file);
    tt_tree_files lacking = {0};
    for (size_t done = 0; done < reached.count;) {
        close_includes(&reached, scratch, tree, TT_REACH_LIKELY, &job->arguments);
        for (size_t end = reached.count; done < end; done++)
            TT_EACH (include, reached.items[done]->includes)
                if (!include->beside && !include->matches.count &&
                    !follow_outside(&reached, scratch, project, job, &foreign, include))
                    TT_PUSH(scratch, lacking, reached.items[done]);
    }
    if (lacking.count)
        tt_includes_close(&certain, scratch, tree, TT_REACH_CERTAIN);
    TT_EACH (file, lacking)
        files.lacks_header |= (*file)->visit == tree->visits;
    TT_EACH (file, reached) {
        TT_PUSH(arena, files.paths, (*file)->path);
        files.has_computed_include |= (*file)->computed_include;
    }
    tt_arena_free(scratch);
    return files;
}

size_t tt_project_count_includes(tt_project *project, const char *header)
{
    tt_tree_file *file = tt_tree_add(project->state->tree, header);
    tt_includes_scan(project->state->tree, file);
    size_t count = 0;
    TT_EACH (include, file->includes)
        count += !include->conditional;
    return count;
}

tt_strings tt_project_files(tt_project *project)
{
    tt_strings files = {0};
    TT_EACH (file, project->state->tree->files)
        if ((*file)->wanted)
            TT_PUSH(project->arena, files, (*file)->path);
    return files;
}
