/* A record of what a run asks about the world outside it. Every function of os.h that looks at something notes its
 * question and a hash of its answer, so equal answers show that the run would give the same result again. */
#ifndef TRAVERSE_TIDY_JOURNAL_H
#define TRAVERSE_TIDY_JOURNAL_H

#include "traverse_tidy/base.h"

typedef enum {
    TT_ASK_MODE,
    TT_ASK_CONTENT,
    TT_ASK_REAL_PATH,
    TT_ASK_LISTING,
    TT_ASK_MATCHES,
    TT_ASK_VARIABLE,
    TT_ASK_COMMAND,
    TT_QUESTION_COUNT
} tt_question;

typedef struct {
    tt_question question;
    const char *subject; /* For a command, its words, each with its NUL. */
    size_t size;
    uint64_t answer;
} tt_observation;
typedef TT_VEC(tt_observation) tt_observations;

/* Start with `{.arena = arena}`. */
typedef struct {
    tt_arena *arena;
    tt_observations observations; /* Each question once, in the order of asking. */
    tt_map places[TT_QUESTION_COUNT];
    bool spoiled; /* An answer changed during the run, or the result depends on something else. */
} tt_journal;

/* Makes this the journal of the process, and returns the one before. With NULL nothing is noted. */
tt_journal *tt_journal_switch(tt_journal *journal);
/* Both keep errno. An `answer` of NULL stands for a failure. */
void tt_journal_note(tt_question question, const char *subject, const void *answer, size_t size);
void tt_journal_note_command(const char *const *command, const void *output, size_t size);
/* Whether the answer is still the same. It asks only what the process's journal does not have yet. */
bool tt_journal_confirms(const tt_observation *past);

#endif
