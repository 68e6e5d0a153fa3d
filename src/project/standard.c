/* Guesses the C++ standard of a source that no database lists. */
#include "plan.h"
#include "state.h"
#include "traverse_tidy/os.h"

#include <string.h>

/* GCC's default comes first. Older code parses under it, since what C++17 removed is only warned about. */
static const struct {
    const char *year, *draft, *name;
} standards[] = {{"17", "1z", "gnu++17"}, {"20", "2a", "gnu++20"}, {"23", "2b", "gnu++23"}};

/* The index of the newest standard that a build script names, as in "-std=c++20", "cpp_std=gnu++20", "cxx_std=20",
 * "cxx_std_20" and "CMAKE_CXX_STANDARD 20". */
static size_t newest_named(const char *script)
{
    static const char *const leads[] = {"=c++", "=gnu++", "'c++", "cxx_std", "CXX_STANDARD"};
    size_t newest = 0;
    for (size_t lead = 0; lead < TT_COUNT(leads); lead++) {
        for (const char *at = script; (at = strstr(at, leads[lead]));) {
            at += strlen(leads[lead]);
            at += strspn(at, " =_\"'");
            for (size_t i = newest + 1; i < TT_COUNT(standards); i++)
                if (tt_starts_with(at, standards[i].year) || tt_starts_with(at, standards[i].draft))
                    newest = i;
        }
    }
    return newest;
}

static const char *named_in(tt_project *project, const char *folder)
{
    static const char *const scripts[] = {"setup.py", "CMakeLists.txt", "meson.build", "pyproject.toml", "Makefile"};
    tt_arena *arena = project->arena;
    void **name = tt_map_slot(arena, &project->state->standards, folder, strlen(folder));
    if (!*name) {
        size_t newest = 0;
        for (size_t i = 0; i < TT_COUNT(scripts); i++) {
            size_t size = 0;
            const char *text = tt_file_read(&size, arena, tt_path_join(arena, folder, scripts[i]));
            size_t named = text ? newest_named(text) : 0;
            newest = named > newest ? named : newest;
        }
        *name = (void *)standards[newest].name;
    }
    return *name;
}

const char *tt_plan_standard(tt_project *project, const char *source)
{
    for (const char *folder = tt_path_parent(project->arena, source);;
         folder = tt_path_parent(project->arena, folder)) {
        const char *name = named_in(project, folder);
        if (name != standards[0].name || tt_path_within(project->root, folder))
            return name;
    }
}

bool tt_project_try_other_standard(tt_job *job)
{
    bool is_first = !job->first_standard;
    TT_EACH (argument, job->arguments) {
        if (!job->guessed_standard || !tt_starts_with(*argument, "-std="))
            continue;
        const char *other = tt_equal(*argument, "-std=gnu++17") ? "-std=gnu++23" : "-std=gnu++17";
        job->first_standard = is_first ? *argument : job->first_standard;
        *argument = is_first ? other : job->first_standard;
    }
    job->guessed_standard &= is_first;
    return job->guessed_standard;
}
