/* The command's options, in the order of the manual. */
#include "option_table.h"

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

const char tt_command_description[] = "Checks every function that a CPython tp_traverse slot can reach, and reports\n"
                                      "what is not safe during garbage collection. Each PATH is a file or a folder;\n"
                                      "the default is the working directory.";

const char *const tt_exit_meanings[TT_EXIT_COUNT] = {
    [TT_EXIT_CLEAN] = "No finding at or above the --fail-on level",
    [TT_EXIT_FINDINGS] = "There are such findings",
    [TT_EXIT_TROUBLE] = "Something could not be checked, even with --exit-zero",
};

const tt_option tt_option_table[TT_OPTION_COUNT] = {
    [TT_OPTION_DATABASE] = {.heading = "Input",
                            .name = "-p",
                            .value = "DIR",
                            .help = "The folder of compile_commands.json",
                            .offer = TT_OFFER_FOLDERS},
    [TT_OPTION_PYTHON] = {.name = "--python",
                          .value = "EXE",
                          .help = "Use the headers of this interpreter; may be repeated",
                          .offer = TT_OFFER_PROGRAMS},
    [TT_OPTION_FREE_THREADED] = {.name = "--free-threaded", .help = "Also check with Py_GIL_DISABLED"},

    [TT_OPTION_CHECKS] = {.heading = "What is reported",
                          .name = "--checks",
                          .value = "GLOBS",
                          .help = "Turn rules on, or off with a leading dash",
                          .offer = TT_OFFER_RULES},
    [TT_OPTION_STRICT] = {.name = "--strict", .help = "Also report accessors that the C API manual omits"},
    [TT_OPTION_FAIL_ON] = {.name = "--fail-on",
                           .value = "LEVEL",
                           .help = "The lowest severity that fails; warning by default",
                           .choices = CHOICES("error", "warning", "note")},
    [TT_OPTION_EXIT_ZERO] = {.name = "--exit-zero", .help = "Do not fail on findings"},
    [TT_OPTION_BASELINE] = {.name = "--baseline",
                            .value = "FILE",
                            .help = "Leave out the findings recorded in FILE",
                            .offer = TT_OFFER_FILES},
    [TT_OPTION_WRITE_BASELINE] = {.name = "--write-baseline",
                                  .value = "FILE",
                                  .help = "Record the current findings in FILE",
                                  .offer = TT_OFFER_FILES},

    [TT_OPTION_FORMAT] = {.heading = "Output",
                          .name = "--format",
                          .value = "FORMAT",
                          .help = "The form of the report; text by default",
                          .choices = CHOICES("text", "json", "sarif", "github", "gitlab", "dot")},
    [TT_OPTION_OUTPUT] = {.name = "--output",
                          .value = "FILE",
                          .help = "Write the report to FILE",
                          .offer = TT_OFFER_FILES},
    [TT_OPTION_COLOR] = {.name = "--color",
                         .value = "WHEN",
                         .help = "When to use colour; auto by default",
                         .choices = CHOICES("auto", "always", "never")},
    [TT_OPTION_SHOW_TYPES] = {.name = "--show-types", .help = "Also list the types and modules, with their members"},

    [TT_OPTION_FIX] = {.heading = "Fixes", .name = "--fix", .help = "Apply the safe fixes"},
    [TT_OPTION_UNSAFE_FIXES] = {.name = "--unsafe-fixes", .help = "Include fixes that can change behaviour"},
    [TT_OPTION_DIFF] = {.name = "--diff", .help = "Print the fixes as a patch and change nothing"},
    [TT_OPTION_MIN_PYTHON] = {.name = "--min-python",
                              .value = "X.Y",
                              .help = "The oldest Python that fixed code must support"},

    [TT_OPTION_JOBS] = {.heading = "Speed",
                        .name = "--jobs",
                        .alias = "-j",
                        .value = "N",
                        .help = "Parse N files at once; one a core by default"},
    [TT_OPTION_NO_CACHE] = {.name = "--no-cache", .help = "Neither read nor write the cache"},
    [TT_OPTION_CACHE_DIR] = {.name = "--cache-dir",
                             .value = "DIR",
                             .help = "Keep the cache in DIR",
                             .offer = TT_OFFER_FOLDERS},
    [TT_OPTION_EXHAUSTIVE] = {.name = "--exhaustive", .help = "Parse every file and every function body"},

    [TT_OPTION_EXPLAIN] = {.heading = "Instead of a check",
                           .name = "--explain",
                           .value = "NAME",
                           .help = "Describe a rule, or the verdict on a function",
                           .offer = TT_OFFER_RULES},
    [TT_OPTION_LIST_CHECKS] = {.name = "--list-checks", .help = "List the rules and which are on"},
    [TT_OPTION_DUMP_IR] = {.name = "--dump-ir", .help = "Print the lowered code, for people who write rules"},
    [TT_OPTION_LSP] = {.name = "--lsp", .help = "Run as a language server"},
    [TT_OPTION_VERSION] = {.name = "--version", .help = "Print the version"},
    [TT_OPTION_HELP] = {.name = "--help", .alias = "-h", .help = "Print a summary of the options"},
};

const char *tt_option_usage(tt_arena *arena, const tt_option *option)
{
    const char *names = option->alias ? tt_format(arena, "%s, %s", option->alias, option->name) : option->name;
    return option->value ? tt_format(arena, "%s %s", names, option->value) : names;
}

const char *tt_option_choices(tt_arena *arena, const tt_option *option, const char *separator)
{
    tt_buffer joined = {.arena = arena};
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        tt_buffer_printf(&joined, "%s%s", joined.size ? separator : "", *choice);
    return tt_buffer_text(&joined);
}
