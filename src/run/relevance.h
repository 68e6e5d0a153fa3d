/* Tells from text alone which of the files that are not parsed yet could answer a need. */
#ifndef TRAVERSE_TIDY_RUN_RELEVANCE_H
#define TRAVERSE_TIDY_RUN_RELEVANCE_H

#include "traverse_tidy/project.h"
#include "wanted.h"

static inline bool tt_job_is_cxx(const tt_job *job)
{
    return tt_strings_contain(&job->arguments, "-xc++");
}

typedef struct tt_relevance tt_relevance;
typedef struct tt_job_text tt_job_text;

tt_relevance *tt_relevance_new(tt_arena *arena, tt_project *project);
/* Reads the job's files. Call it for every job in question before the first round. */
tt_job_text *tt_relevance_read(tt_relevance *relevance, const tt_job *job);
bool tt_relevance_lacks_header(const tt_job_text *text);
/* Starts a round. `wanted` and `arena` must last through it. */
void tt_relevance_aim(tt_relevance *relevance, tt_arena *arena, const tt_wanted *wanted);
/* Whether the job must be parsed. Adds the needs that its text names to `needs`, in the round's arena. */
bool tt_relevance_test(tt_need_list *needs, tt_relevance *relevance, const tt_job_text *text);

#endif
