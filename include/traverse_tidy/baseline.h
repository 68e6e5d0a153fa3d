/* Baselines: files of known findings, which a run neither reports nor fails on. */
#ifndef TRAVERSE_TIDY_BASELINE_H
#define TRAVERSE_TIDY_BASELINE_H

#include "traverse_tidy/project.h"

TT_BEGIN_DECLS

/* Findings that differ only in their position. All four names are UTF-8. */
typedef struct {
    const char *rule;
    const char *file; /* From the project's root. */
    const char *function, *callee;
    size_t count;
} tt_baseline_entry;

/* Sorted, with each set of names once. */
typedef TT_VEC(tt_baseline_entry) tt_baseline;

/* The file's format. On failure `problem` says where and why. */
bool tt_baseline_parse(tt_baseline *baseline, const char **problem, tt_arena *arena, const char *text, size_t size);
void tt_baseline_print(tt_buffer *out, const tt_baseline *baseline);
/* Restores the order after entries were added, and sums the counts of equal names. */
void tt_baseline_normalize(tt_baseline *baseline);
/* The entry with the names of `key`, or NULL. */
tt_baseline_entry *tt_baseline_find(const tt_baseline *baseline, const tt_baseline_entry *key);

/* Each of these adds to the result's errors when it fails. */

/* Drops the findings that the project's baseline knows, if it has one. */
void tt_baseline_apply(tt_result *result, tt_project *project);
/* Records the findings in the file at the real path `path`, and drops them. What the file knows about code or rules
 * that this run left out is kept. After a run with errors nothing is written. */
void tt_baseline_write(tt_result *result, tt_project *project, const char *path);

TT_END_DECLS

#endif
