/* Finds a missing header through the interpreter's packages, programs like pg_config, pkg-config, and the subfolders
 * of the system's include folders. */
#include "installed.h"
#include "plan.h"
#include "scripts.h"
#include "state.h"
#include "templates.h"
#include "traverse_tidy/os.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    tt_project *project;
    const tt_job *job;
    const char *header;
    tt_strings flags;
    const char *folder, *source; /* For the remark. */
} search;

static const char *find_program(tt_project *project, const char *name)
{
    const char *folders = tt_environment("PATH");
    for (char *rest = folders ? tt_strdup(project->arena, folders) : NULL; rest;) {
        const char *path = tt_path_join(project->arena, strsep(&rest, ":"), name);
        if (*path == '/' && tt_is_program(path) && !tt_path_within(tt_path_real(project->arena, path), project->root) &&
            !tt_path_within(tt_path_real(project->arena, tt_path_parent(project->arena, path)), project->root))
            return path;
    }
    return NULL;
}

tt_strings tt_installed_ask(tt_project *project, const char *program, const char *first, const char *second)
{
    const char *const command[] = {find_program(project, program), first, second, NULL};
    tt_strings answers = {0};
    tt_strings words = {0};
    const char *error = NULL;
    if (!command[0] || !tt_process_ask(&answers, &error, project->arena, command) || !answers.count)
        return words;
    for (char *rest = tt_strdup(project->arena, answers.items[0]); rest;) {
        const char *word = strsep(&rest, " \t\n");
        if (*word)
            TT_PUSH(project->arena, words, word);
    }
    return words;
}

/* Takes the macros and folders among the words, if they lead to the header. */
static bool take(search *self, const tt_strings *words, const char *source)
{
    tt_arena *arena = self->project->arena;
    tt_flags flags = {0};
    tt_flags_add(&flags, arena, words, "/");
    const char *found = tt_plan_lookup(self->project, &flags.arguments, self->header);
    if (!found)
        return false;
    TT_EACH (argument, flags.arguments) {
        const char *folder = tt_flag_include_folder(*argument);
        /* /usr/include must stay behind the C++ library's folders. */
        if (folder && !tt_equal(folder, "/usr/include") && !tt_plan_has(self->project, folder, "Python.h"))
            TT_PUSH(arena, self->flags, tt_format(arena, "-isystem%s", folder));
        else if (tt_starts_with(*argument, "-D"))
            TT_PUSH(arena, self->flags, *argument);
    }
    self->folder = tt_ends_with(found, "/") ? tt_path_real(arena, found) : found;
    self->source = source;
    return true;
}

static bool take_folder(search *self, const char *folder, const char *source)
{
    const char *flag = tt_format(self->project->arena, "-I%s", folder);
    return take(self, &(tt_strings){.items = &flag, .count = 1}, source);
}

/* Whether the names start alike, as "SDL_image.h" and "SDL2" or "git2.h" and "libgit2" do. */
static bool is_namesake(const char *header, const char *package)
{
    header += tt_starts_with(header, "lib") ? 3 : 0;
    package += tt_starts_with(package, "lib") ? 3 : 0;
    size_t length = strcspn(package, "0123456789-_.+");
    return length >= 2 && strncasecmp(header, package, length) == 0;
}

/* A package that the build scripts name comes first, and then one that is named like the header. */
static int rank_of(const search *self, const tt_provider *provider)
{
    return (2 * tt_scripts_name(self->project, self->job->file, provider->package)) +
           is_namesake(self->header, provider->package);
}

static const char *file_of(const search *self, const tt_provider *provider)
{
    return tt_path_real(self->project->arena, tt_path_join(self->project->arena, provider->folder, self->header));
}

/* Of equals the newest version is taken, and of its packages the one with the shortest name. Folders that nothing
 * speaks for must agree. */
static const tt_provider *choose(const search *self, const tt_providers *providers)
{
    const tt_provider *best = NULL;
    bool disputed = false;
    TT_EACH (each, *providers) {
        /* The headers of two Pythons must not be mixed. */
        if (!tt_plan_has(self->project, each->folder, self->header) ||
            tt_plan_has(self->project, each->folder, "Python.h"))
            continue;
        long gain = best ? rank_of(self, each) - rank_of(self, best) : 1;
        if (best)
            disputed |= !tt_equal(file_of(self, each), file_of(self, best));
        if (!gain)
            gain = strverscmp(each->folder, best->folder);
        if (gain > 0 || (!gain && strlen(each->package) < strlen(best->package)))
            best = each;
    }
    return best && (!disputed || rank_of(self, best)) ? best : NULL;
}

/* The package is the name that the first star matches. */
static void add_subfolders(tt_providers *providers, tt_arena *arena, const char *top, const char *pattern)
{
    TT_EACH (match, tt_paths_matching(arena, tt_format(arena, "%s/", tt_path_join(arena, top, pattern)))) {
        const char *below = *match + strlen(top);
        below += *below == '/';
        const char *package = tt_strndup(arena, below, strcspn(below, "/"));
        if (!tt_list_matches(TT_LIST_PREFIX_FOLDERS, package))
            TT_PUSH(arena, *providers, (tt_provider){.folder = tt_path_parent(arena, *match), .package = package});
    }
}

static bool from_packages(search *self)
{
    static const char *const patterns[] = {"*", "*/include", "*/includes", "*/*/include"};
    tt_arena *arena = self->project->arena;
    const tt_python *python = tt_plan_python_of(self->project, self->job);
    if (!python)
        return false;
    tt_providers providers = {0};
    TT_EACH (site, python->sites) {
        TT_PUSH(arena, providers, (tt_provider){.folder = *site, .package = ""});
        for (size_t i = 0; i < TT_COUNT(patterns); i++)
            add_subfolders(&providers, arena, *site, patterns[i]);
    }
    const tt_provider *chosen = choose(self, &providers);
    return chosen && take_folder(self, chosen->folder, ", among the interpreter's packages");
}

static bool from_program(search *self)
{
    tt_arena *arena = self->project->arena;
    for (const char *const *row = tt_list(TT_LIST_HEADER_PROGRAMS); *row; row++) {
        char *flag = tt_strdup(arena, *row);
        const char *glob = strsep(&flag, "=");
        const char *program = strsep(&flag, " ");
        tt_strings words = {0};
        if (tt_glob(glob, self->header))
            words = tt_installed_ask(self->project, program, flag, NULL);
        const char *source = tt_format(arena, ", as '%s %s' says", program, flag);
        if (take(self, &words, source) || (words.count == 1 && take_folder(self, words.items[0], source)))
            return true;
    }
    return false;
}

static bool from_pkg_config(search *self)
{
    const tt_provider *chosen = choose(self, tt_pkg_config_folders(self->project));
    if (!chosen)
        return false;
    tt_strings words = tt_installed_ask(self->project, "pkg-config", "--cflags", chosen->package);
    const char *source = tt_format(self->project->arena, ", as 'pkg-config --cflags %s' says", chosen->package);
    return take(self, &words, source) || take_folder(self, chosen->folder, "");
}

/* Whether the folder's name is a part of its headers' names: the library has NAME.h beside it, or the header itself
 * includes <NAME/...>. A bare name then most likely means another file. */
static bool is_prefix(const search *self, const char *top, const tt_provider *provider)
{
    tt_arena *arena = self->project->arena;
    const tt_source *source = tt_sources_get(self->project->sources, file_of(self, provider));
    return tt_plan_has(self->project, top, tt_format(arena, "%s.h", provider->package)) ||
           (source && strstr(source->text, tt_format(arena, "<%s/", provider->package)));
}

static bool from_subfolders(search *self)
{
    tt_arena *arena = self->project->arena;
    const char *python = tt_plan_lookup(self->project, &self->job->arguments, "Python.h");
    tt_strings tops = {0};
    if (python) {
        TT_PUSH(arena, tops, python);
        TT_PUSH(arena, tops, tt_path_parent(arena, python));
    }
    static const char *const variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
    for (size_t i = 0; i < TT_COUNT(variables); i++)
        for (char *rest = tt_environment(variables[i]) ? tt_strdup(arena, tt_environment(variables[i])) : NULL; rest;)
            TT_PUSH(arena, tops, strsep(&rest, ":"));
    TT_PUSH(arena, tops, "/usr/local/include");
    TT_PUSH(arena, tops, "/usr/include");
    TT_EACH (top, tops) {
        tt_providers providers = {0};
        if (**top != '/')
            continue;
        add_subfolders(&providers, arena, *top, "*");
        add_subfolders(&providers, arena, *top, "*/serial"); /* HDF5 */
        const tt_provider *chosen = choose(self, &providers);
        if (chosen && (rank_of(self, chosen) || strchr(self->header, '/') || !is_prefix(self, *top, chosen)))
            return take_folder(self, chosen->folder, "");
    }
    return false;
}

/* Such a header is the project's own, so one that is installed would be the wrong one. */
static bool is_generated(tt_project *project, const tt_job *job, const char *header)
{
    const char *template = NULL;
    return tt_is_configured(&template, project, job, header) ||
           tt_tree_matches(project->state->tree, tt_format(project->arena, "%s.src", header)).count;
}

tt_strings tt_installed_flags(tt_project *project, const tt_job *job, const char *header)
{
    tt_arena *arena = project->arena;
    const char *python = tt_plan_lookup(project, &job->arguments, "Python.h");
    const char *key = tt_format(arena, "%s\n%s", header, python ? python : "");
    search *self = tt_map_object(arena, &project->state->installed, key, strlen(key), sizeof *self);
    if (self->header)
        return self->flags;
    *self = (search){.project = project, .job = job, .header = header};
    if (tt_project_is_foreign(project, project->root, header) || is_generated(project, job, header))
        return self->flags;
    /* pg_config.h has a common name, and is its program's all the same. */
    bool is_common = tt_list_matches(TT_LIST_COMMON_HEADERS, header) && !strchr(header, '/');
    bool found =
        from_program(self) || (!is_common && (from_pkg_config(self) || from_packages(self) || from_subfolders(self)));
    if (found && tt_map_add(arena, &project->state->named_folders, self->folder))
        TT_PLAN_REMARK(project, "took headers from %s%s", self->folder, self->source);
    return self->flags;
}
