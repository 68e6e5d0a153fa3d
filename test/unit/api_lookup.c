/* Prints what the tables say about each line of standard input: ORIGIN|NAME[|RETURNS|FIRST|SECOND[|WHEN]]. */
#include "traverse_tidy/rules.h"

#include <stdio.h>
#include <string.h>

static tt_origin read_origin(const char *word)
{
    if (tt_equal(word, "python"))
        return TT_FROM_PYTHON;
    return tt_equal(word, "library") ? TT_FROM_LIBRARY : TT_FROM_PROJECT;
}

static tt_api_type read_type(char *phrase)
{
    static const char *const passings[] = {"", "value", "pointer", "reference", "rvalue"};
    const char *passing = strsep(&phrase, " ");
    for (size_t i = 0; i < TT_COUNT(passings); i++)
        if (tt_equal(passing, passings[i]))
            return (tt_api_type){.passing = (tt_passing)i, .target = phrase};
    return (tt_api_type){0};
}

static void print_api(const tt_api *api)
{
    static const char *const verdicts[] = {"allowed", "tolerated", "quiet", "fatal"};
    static const struct {
        unsigned bit;
        const char *word;
    } traits[] = {
        {TT_TRAIT_DURING_GC, "during-gc"}, {TT_TRAIT_CALLS_BACK, "calls-back"}, {TT_TRAIT_BINDING, "binding"}};
    printf("%s", api->verdict == TT_API_UNSAFE ? tt_rules[api->rule].name : verdicts[api->verdict]);
    for (size_t i = 0; i < TT_COUNT(traits); i++)
        if (api->traits & traits[i].bit)
            printf(" %s", traits[i].word);
}

int main(void)
{
    tt_arena *arena = tt_arena_new();
    char line[BUFSIZ];
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = '\0';
        printf("%s => ", line);
        char *rest = line;
        tt_api_query query = {.origin = read_origin(strsep(&rest, "|"))};
        query.name = strsep(&rest, "|");
        for (size_t i = 0; i < TT_API_TYPE_COUNT; i++)
            query.types[i] = read_type(strsep(&rest, "|"));
        if (rest)
            query.when = tt_equal(rest, "bodiless") ? TT_WHEN_BODILESS : TT_WHEN_CHANGES_OUTER;
        if (!query.name)
            break;
        const tt_api *api = tt_api_find(&query);
        if (api)
            print_api(api);
        else
            printf("none");
        for (const tt_effect *effect = tt_effects_find(&query); effect->kind != TT_EFFECT_END; effect++)
            printf("; %s", tt_effect_text(arena, effect));
        puts("");
    }
    tt_arena_free(arena);
    return 0;
}
