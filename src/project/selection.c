/* Turns rules on and off by glob, and suggests the nearest name for a wrong one. */
#include "state.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

static size_t smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

/* Levenshtein's distance, without regard to case. */
static size_t distance(tt_arena *arena, const char *wrong, const char *name)
{
    size_t length = strlen(name);
    size_t *row = TT_ARRAY(arena, size_t, length + 1);
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *wrong; wrong++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replaced = diagonal + (tolower((unsigned char)*wrong) != name[i - 1]);
            diagonal = row[i];
            row[i] = smaller(replaced, smaller(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

const char *tt_suggest(tt_arena *arena, const char *wrong, const char *const *names, size_t count)
{
    const char *nearest = names[0];
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        size_t score = *wrong && strstr(names[i], wrong) ? 1 : distance(arena, wrong, names[i]);
        if (score < least) {
            least = score;
            nearest = names[i];
        }
    }
    return tt_format(arena, "; did you mean '%s'?", nearest);
}

static const char *unknown_rule(tt_arena *arena, const char *glob)
{
    const char *names[TT_RULE_COUNT];
    for (size_t rule = 0; rule < TT_RULE_COUNT; rule++)
        names[rule] = tt_rules[rule].name;
    const char *full = tt_starts_with(glob, "trav") ? glob : tt_format(arena, "traverse-%s", glob);
    return tt_format(arena, "%s '%s'%s", strchr(glob, '*') ? "no rule matches" : "unknown rule", glob,
                     tt_suggest(arena, full, names, TT_RULE_COUNT));
}

const char *tt_select_checks(bool enabled[TT_RULE_COUNT], tt_arena *arena, const char *globs)
{
    static const char separators[] = ", \t\r\n";
    for (const char *at = globs + strspn(globs, separators); *at; at += strspn(at, separators)) {
        bool on = *at != '-';
        if (!on)
            at += 1 + strspn(at + 1, " \t");
        const char *glob = tt_strndup(arena, at, strcspn(at, separators));
        at += strlen(glob);
        bool matched = false;
        for (size_t rule = 0; rule < TT_RULE_COUNT; rule++) {
            if (tt_glob(glob, tt_rules[rule].name)) {
                enabled[rule] = on;
                matched = true;
            }
        }
        if (!matched)
            return unknown_rule(arena, glob);
    }
    return NULL;
}
