/* Lists the include folders of pkg-config's packages. Asking it about each would take seconds, so their files are
 * read here, and it is asked only about the one that is chosen. */
#include "installed.h"
#include "state.h"
#include "traverse_tidy/os.h"

#include <string.h>

enum { LONGEST_VALUE = 1 << 16 };

static const char *expand(tt_arena *arena, const tt_map *variables, const char *text)
{
    tt_buffer result = {.arena = arena};
    for (const char *start = NULL; result.size < LONGEST_VALUE && (start = strstr(text, "${")) && strchr(start, '}');
         text = strchr(start, '}') + 1) {
        const char *value = tt_map_find(variables, start + 2, strcspn(start + 2, "}"));
        tt_buffer_printf(&result, "%.*s%s", (int)(start - text), text, value ? value : "");
    }
    tt_buffer_puts(&result, text);
    return tt_buffer_text(&result);
}

static void read_package(tt_providers *found, tt_arena *arena, const char *path)
{
    const char *name = tt_path_name(path);
    tt_map variables = {0};
    tt_map_set(arena, &variables, "pcfiledir", tt_path_parent(arena, path));
    size_t size = 0;
    for (char *rest = tt_file_read(&size, arena, path); rest;) {
        const char *line = strsep(&rest, "\r\n");
        size_t length = strcspn(line, "=: ");
        const char *value = line + length + strspn(line + length, "=: ");
        if (strncasecmp(line, "Cflags:", strlen("Cflags:")) != 0) {
            *tt_map_slot(arena, &variables, line, length) = (void *)expand(arena, &variables, value);
            continue;
        }
        for (char *words = tt_strdup(arena, expand(arena, &variables, value)); words;) {
            const char *folder = strchr(strsep(&words, " \t\""), '/');
            if (folder)
                TT_PUSH(arena, *found,
                        (tt_provider){.folder = folder, .package = tt_strndup(arena, name, strlen(name) - 3)});
        }
    }
}

const tt_providers *tt_pkg_config_folders(tt_project *project)
{
    tt_arena *arena = project->arena;
    if (project->state->pkg_config)
        return project->state->pkg_config;
    tt_providers *found = project->state->pkg_config = TT_NEW(arena, tt_providers);
    tt_strings usual = tt_installed_ask(project, "pkg-config", "--variable=pc_path", "pkg-config");
    const char *first = tt_environment("PKG_CONFIG_PATH");
    const char *last = tt_environment("PKG_CONFIG_LIBDIR");
    char *rest = usual.count ? tt_format(arena, "%s:%s", first ? first : "", last ? last : usual.items[0]) : NULL;
    tt_map seen = {0};
    while (rest) {
        const char *folder = strsep(&rest, ":");
        tt_strings files = *folder ? tt_paths_matching(arena, tt_path_join(arena, folder, "*.pc")) : (tt_strings){0};
        TT_EACH (file, files)
            if (tt_map_add(arena, &seen, tt_path_name(*file)))
                read_package(found, arena, *file);
    }
    return found;
}
