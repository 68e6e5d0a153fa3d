/* Reads Python versions, and finds the oldest one that a project declares. */
#include "state.h"
#include "traverse_tidy/os.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DECIMAL = 10, LAST_MINOR = 99 };

/* Reads "3.9" and moves past it. A bare "3", and any Python 2, count as 3.0. */
static int read_minor(const char **text)
{
    if (!isdigit((unsigned char)**text))
        return -1;
    char *end = NULL;
    long major = strtol(*text, &end, DECIMAL);
    long minor = end[0] == '.' && isdigit((unsigned char)end[1]) ? strtol(end + 1, &end, DECIMAL) : 0;
    *text = end;
    if (major > 3 || minor > LAST_MINOR)
        return -1;
    return major == 3 ? (int)minor : 0;
}

int tt_version_parse(const char *text)
{
    if (!tt_starts_with(text, "3.") || !isdigit((unsigned char)text[2]))
        return -1;
    int minor = read_minor(&text);
    bool ends = !*text || (*text == '.' && text[1] && !text[1 + strspn(text + 1, "0123456789")]);
    return ends ? minor : -1;
}

int tt_version_oldest(const char *specifier)
{
    bool left_out[LAST_MINOR + 1] = {false};
    int oldest = -1;
    /* In Poetry's "A || B" the older range is written first. */
    for (const char *at = specifier; *at && *at != '|'; at += strcspn(at, ",|")) {
        at += strspn(at, ", \t");
        char comparison = *at;
        at += strspn(at, "<>=!~^ \tv");
        int minor = read_minor(&at);
        if (minor < 0 || comparison == '<')
            continue;
        if (comparison == '!')
            left_out[minor] |= tt_starts_with(at, ".*");
        else if (minor > oldest) /* ">3.9" admits 3.9.1. */
            oldest = minor;
    }
    while (oldest >= 0 && oldest < LAST_MINOR && left_out[oldest])
        oldest++;
    return oldest;
}

/* Only a literal counts. Of several, the oldest is the safe one. */
static int from_script(tt_arena *arena, const char *path)
{
    static const char key[] = "python_requires";
    size_t size = 0;
    const char *text = tt_file_read(&size, arena, path);
    int oldest = -1;
    for (const char *at = text; at && (at = strstr(at, key));) {
        const char *line = memrchr(text, '\n', (size_t)(at - text));
        line = line ? line : text;
        bool comment = memchr(line, '#', (size_t)(at - line)) != NULL;
        at += strlen(key);
        at += strspn(at, " \t\"'");
        if (comment || (*at != '=' && *at != ':'))
            continue;
        at += 1 + strspn(at + 1, " \t\r\n\"'");
        int minor = tt_version_oldest(tt_strndup(arena, at, strcspn(at, "\"'\r\n")));
        if (minor >= 0 && (oldest < 0 || minor < oldest))
            oldest = minor;
    }
    return oldest;
}

int tt_version_from_setup(tt_arena *arena, const char *root)
{
    int oldest = from_script(arena, tt_path_join(arena, root, "setup.cfg"));
    return oldest >= 0 ? oldest : from_script(arena, tt_path_join(arena, root, "setup.py"));
}
