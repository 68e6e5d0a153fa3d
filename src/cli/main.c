/* The command's entry point: reads the command line and does the one thing that it asks for. */
#include "command.h"
#include "traverse_tidy/lsp.h"
#include "traverse_tidy/os.h"

#include <signal.h>

/* A closed pipe then fails the write, and unlike SIG_IGN a handler is not passed on to other programs. */
static void on_closed_pipe(int number)
{
    (void)number;
}

static tt_exit_status dispatch(tt_command *command, int argc, char *const *argv)
{
    const char *problem = NULL;
    if (!tt_command_parse(command, &problem, argc, argv))
        return tt_command_fail(command, NULL, problem);
    if (command->given[TT_OPTION_HELP])
        return tt_command_help(command);
    if (command->given[TT_OPTION_VERSION])
        return tt_command_version(command);
    if (command->given[TT_OPTION_EXPLAIN])
        return tt_command_explain(command);
    if (command->options.folder[0] != '/')
        return tt_command_fail(command, NULL, "the working directory no longer exists");
    if (command->given[TT_OPTION_LIST_CHECKS])
        return tt_command_list_checks(command);
    if (command->given[TT_OPTION_LSP]) /* The protocol asks for status 1 after an exit without a shutdown. */
        return tt_lsp_serve(&command->options) ? TT_EXIT_CLEAN : TT_EXIT_FINDINGS;
    tt_reserve_heap();
    return tt_command_check(command);
}

int main(int argc, char **argv)
{
    if (argc == 2 && tt_equal(argv[1], TT_WORKER_FLAG))
        return tt_worker_main();
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = on_closed_pipe, .sa_flags = SA_RESTART}, NULL);
    tt_command command = {.arena = tt_arena_new()};
    command.options.folder = tt_path_real(command.arena, ".");
    tt_exit_status status = dispatch(&command, argc, argv);
    tt_arena_free(command.arena);
    return (int)status;
}
