/* Turns a result into text. Each reporter appends to a buffer; the host decides where that goes. */
#ifndef TRAVERSE_TIDY_REPORT_H
#define TRAVERSE_TIDY_REPORT_H

#include "traverse_tidy/result.h"

TT_BEGIN_DECLS

typedef struct {
    tt_arena *arena;
    const tt_result *result;
    tt_sources *sources; /* The text that the result's offsets refer to. */
    const char *folder;  /* The real path that reported paths start from. */
    bool color;
} tt_report_data;

typedef void tt_reporter(tt_buffer *out, const tt_report_data *report);

/* Findings as a compiler prints them. */
tt_reporter tt_report_text;
/* The table of --show-types. */
tt_reporter tt_report_types;
tt_reporter tt_report_json;
/* A Graphviz picture of what each root reaches. */
tt_reporter tt_report_dot;
/* These three feed a code host, so their paths start from the top of the Git checkout when `folder` is in one. */
tt_reporter tt_report_sarif;
tt_reporter tt_report_github;
tt_reporter tt_report_gitlab;
/* Markdown to append to the summary of a GitHub step, which has `used` bytes so far. */
void tt_report_job_summary(tt_buffer *out, const tt_report_data *report, size_t used);

/* For standard error: what could not be checked, and the remarks with the counts. */
tt_reporter tt_report_errors;
tt_reporter tt_report_summary;

/* The finding's message, followed by its builds when the run had several. */
const char *tt_finding_message(tt_arena *arena, const tt_finding *finding);
/* The path of the rule's page among the files that came with the running command, or NULL. */
const char *tt_rule_page(tt_arena *arena, tt_rule_id rule);
/* A path as it stands in a URI. */
const char *tt_percent_encoded(tt_arena *arena, const char *path);
/* "1 file", "2 files". */
const char *tt_counted(tt_arena *arena, size_t count, const char *noun);

TT_END_DECLS

#endif
