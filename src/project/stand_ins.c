/* Makes stand-ins for the headers that a build would configure or copy. They are overlays, so nothing is written. */
#include "plan.h"
#include "scripts.h"
#include "state.h"
#include "templates.h"
#include "traverse_tidy/ir.h"
#include "traverse_tidy/os.h"

#include <string.h>

/* Whether the path has the header's first folder, if there is one. <git2/version.h> is not the project's version.h. */
static bool fits(tt_project *project, const char *path, const char *header)
{
    int length = (int)strcspn(header, "/");
    const char *above = tt_path_parent(project->arena, project->root);
    const char *own = tt_path_within(path, above) ? tt_path_relative(project->arena, path, above) : path;
    return !header[length] || *header == '.' ||
           tt_glob(tt_format(project->arena, "*/%.*s/*", length, header), tt_format(project->arena, "/%s", own));
}

static const char *nearest_fit(tt_project *project, const char *name, const char *header, const char *includer)
{
    tt_tree_entries fitting = {0};
    TT_EACH (entry, tt_tree_matches(project->state->tree, name))
        if (fits(project, entry->spelling, header) && !tt_equal(entry->file->path, includer))
            TT_PUSH(project->arena, fitting, *entry);
    const tt_tree_entry *nearest = tt_tree_nearest(&fitting, includer);
    return nearest ? nearest->file->path : NULL;
}

static const char *find_template(tt_project *project, const char *header, const char *includer)
{
    const char *found = NULL;
    for (const char *const *suffix = tt_list(TT_LIST_TEMPLATE_SUFFIXES); *suffix && !found; suffix++)
        found =
            nearest_fit(project, tt_format(project->arena, "%s%s", tt_path_name(header), *suffix), header, includer);
    return found;
}

/* What a script says of the header. Else Autoconf's way is assumed, if there is a template. */
static tt_script_output output_for(tt_project *project, const tt_job *job, const char *header, const char *includer)
{
    const char *template = find_template(project, header, includer);
    tt_script_output found = {.template = template, .guard = "", .fills_undef = strstr(header, "config")};
    TT_EACH (output, tt_scripts_outputs(project, job->file)) {
        if (!tt_equal(tt_path_name(output->path), tt_path_name(header)) ||
            !(fits(project, output->path, header) || (output->template && fits(project, output->template, header))))
            continue;
        if (!found.script || (template && tt_equal(output->template, template)))
            found = *output;
    }
    if (!found.template && found.fills_undef)
        found.template = template;
    return found;
}

bool tt_is_configured(const char **template, tt_project *project, const tt_job *job, const char *header)
{
    tt_script_output output = output_for(project, job, header, job->file);
    *template = output.template;
    return output.script || output.template;
}

static void overlay(tt_project *project, const char *path, const char *text)
{
    tt_sources_overlay(project->sources, path, text, strlen(text));
}

/* A template is filled in where it lies, so that findings in it have a place. */
static const char *text_for(tt_project *project, const tt_script_output *output)
{
    tt_arena *arena = project->arena;
    if (!output->template) {
        tt_source text = {.text = output->text, .size = strlen(output->text), .arena = arena};
        return tt_template_fill(project, output, &text);
    }
    tt_source *template = tt_sources_get(project->sources, output->template);
    if (template && tt_map_add(arena, &project->state->stand_ins, output->template))
        overlay(project, output->template, tt_template_fill(project, output, template));
    return tt_format(arena, "#include \"%s\"\n", output->template);
}

const char *tt_stand_in_folder(tt_project *project, const tt_job *job, const char *header, const char *includer)
{
    tt_arena *arena = project->arena;
    if (project->state->has_database || *header == '/')
        return NULL;
    tt_script_output output = output_for(project, job, header, includer);
    const char *origin = output.script && !output.template ? output.script->path : output.template;
    /* Some builds copy their headers into a folder with the library's name. */
    const char *copied = !origin && *header != '.' && strchr(header, '/')
                             ? nearest_fit(project, tt_path_name(header), header, includer)
                             : NULL;
    if (!origin && !copied)
        return NULL;
    const char *folder = tt_format(arena, "%s.stand-in-%x", copied ? copied : origin, tt_name_hash(header));
    for (const char *at = header; tt_starts_with(at, "../"); at += strlen("../"))
        folder = tt_path_join(arena, folder, "below");
    const char *path = tt_path_real(arena, tt_path_join(arena, folder, header));
    if (!tt_map_add(arena, &project->state->stand_ins, path))
        return folder;
    overlay(project, path, copied ? tt_format(arena, "#include \"%s\"\n", copied) : text_for(project, &output));
    if (copied)
        TT_PLAN_REMARK(project, "took the headers of %s/ from %s", tt_path_parent(arena, header),
                       tt_plan_show(project, tt_path_parent(arena, copied)));
    else
        TT_PUSH(arena, project->state->guesses.headers, header);
    return folder;
}
