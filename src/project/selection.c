/* Turns rules on and off by glob. */
#include "state.h"

#include <string.h>

static const char *unknown_rule(tt_arena *arena, const char *glob)
{
    const char *nearest = tt_rule_nearest(arena, glob);
    const char *advice = nearest ? tt_format(arena, "did you mean '%s'?", nearest) : "--list-checks lists the rules";
    return tt_format(arena, "%s '%s'; %s", strchr(glob, '*') ? "no rule matches" : "unknown rule", glob, advice);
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
