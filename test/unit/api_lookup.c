/* Prints what the tables say about each line of standard input: ORIGIN|NAME[|RETURNS|PARAMETERS[|bodiless]]. */
#include "traverse_tidy/rules.h"

#include <stdio.h>
#include <string.h>

static tt_origin read_origin(const char *word)
{
    if (tt_equal(word, "python"))
        return TT_FROM_PYTHON;
    return tt_equal(word, "library") ? TT_FROM_LIBRARY : TT_FROM_PROJECT;
}

static void print_api(const tt_api *api)
{
    static const char *const verdicts[] = {"allowed", "tolerated", "quiet", "fatal"};
    static const char *const traits[] = {"acquires", "releases", "returns-arg", "during-gc", "calls-back", "binding"};
    printf("%s", api->verdict == TT_API_UNSAFE ? tt_rules[api->rule].name : verdicts[api->verdict]);
    for (size_t i = 0; i < TT_COUNT(traits); i++)
        if (api->traits & (1U << i))
            printf(" %s", traits[i]);
}

int main(void)
{
    char line[BUFSIZ];
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = '\0';
        printf("%s => ", line);
        char *rest = line;
        tt_api_query query = {.origin = read_origin(strsep(&rest, "|"))};
        query.name = strsep(&rest, "|");
        query.returns = strsep(&rest, "|");
        query.parameters = strsep(&rest, "|");
        query.bodiless = tt_equal(rest, "bodiless");
        const tt_api *api = query.name ? tt_api_find(&query) : NULL;
        if (api)
            print_api(api);
        puts(api ? "" : "none");
    }
    return 0;
}
