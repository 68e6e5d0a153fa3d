/* Notes questions about the outside world, and asks them again. */
#include "traverse_tidy/journal.h"

#include "traverse_tidy/hash.h"
#include "traverse_tidy/os.h"

#include <errno.h>
#include <string.h>

static tt_journal *current;

tt_journal *tt_journal_switch(tt_journal *journal)
{
    tt_journal *before = current;
    current = journal;
    return before;
}

static void add(tt_observation seen)
{
    size_t *place =
        tt_map_object(current->arena, &current->places[seen.question], seen.subject, seen.size, sizeof *place);
    if (*place) {
        current->spoiled |= current->observations.items[*place - 1].answer != seen.answer;
        return;
    }
    seen.subject = tt_strndup(current->arena, seen.subject, seen.size);
    TT_PUSH(current->arena, current->observations, seen);
    *place = current->observations.count;
}

void tt_journal_note(tt_question question, const char *subject, const void *answer, size_t size)
{
    int cause = errno;
    if (current)
        add((tt_observation){.question = question,
                             .subject = subject,
                             .size = strlen(subject),
                             .answer = answer ? tt_hash(answer, size) : 0});
    errno = cause;
}

void tt_journal_note_command(const char *const *command, const void *output, size_t size)
{
    if (!current)
        return;
    tt_buffer words = {.arena = current->arena};
    for (; *command; command++)
        tt_buffer_add(&words, *command, strlen(*command) + 1);
    add((tt_observation){.question = TT_ASK_COMMAND,
                         .subject = tt_buffer_text(&words),
                         .size = words.size,
                         .answer = output ? tt_hash(output, size) : 0});
}

static void run_again(tt_arena *scratch, const char *words, size_t size)
{
    tt_strings command = {0};
    for (size_t at = 0; at < size; at += strlen(words + at) + 1)
        TT_PUSH(scratch, command, words + at);
    TT_PUSH(scratch, command, NULL);
    tt_process_ask(&(tt_strings){0}, &(const char *){NULL}, scratch, command.items);
}

/* Only to have the answer noted. */
static void ask_again(const tt_observation *past)
{
    tt_arena *scratch = tt_arena_new();
    const char *subject = tt_strndup(scratch, past->subject, past->size);
    if (past->question == TT_ASK_MODE)
        tt_exists(subject);
    else if (past->question == TT_ASK_CONTENT)
        tt_file_read(&(size_t){0}, scratch, subject);
    else if (past->question == TT_ASK_REAL_PATH)
        tt_path_real(scratch, subject);
    else if (past->question == TT_ASK_LISTING)
        tt_folder_list(&(tt_folder_entries){0}, scratch, subject);
    else if (past->question == TT_ASK_MATCHES)
        tt_paths_matching(scratch, subject);
    else if (past->question == TT_ASK_VARIABLE)
        tt_environment(subject);
    else
        run_again(scratch, subject, past->size);
    tt_arena_free(scratch);
}

bool tt_journal_confirms(const tt_observation *past)
{
    const tt_map *places = &current->places[past->question];
    if (!tt_map_find(places, past->subject, past->size))
        ask_again(past);
    const size_t *place = tt_map_find(places, past->subject, past->size);
    return place && current->observations.items[*place - 1].answer == past->answer;
}
