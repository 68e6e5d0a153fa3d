/* What several reporters need. */
#ifndef TRAVERSE_TIDY_REPORT_COMMON_H
#define TRAVERSE_TIDY_REPORT_COMMON_H

#include "traverse_tidy/report.h"

#include <jansson.h>

/* A span as people count, from 1. The end is the position after the last character. */
typedef struct {
    const char *path; /* From the report's folder. */
    tt_position begin, end;
} tt_place;

/* Columns count bytes, as a compiler's do. */
tt_place tt_place_in_bytes(const tt_report_data *report, tt_span span);
/* Columns count UTF-16 code units, as a browser's do. */
tt_place tt_place_in_utf16(const tt_report_data *report, tt_span span);

/* The same report with paths from the top of the Git checkout, when its folder is in one. */
tt_report_data tt_report_from_checkout(const tt_report_data *report);
/* Names a finding without its line, so that the name survives edits. `seen` starts empty and tells twins apart. */
const char *tt_fingerprint(tt_map *seen, const tt_report_data *report, const tt_finding *finding);
/* GitHub's primaryLocationLineHash, or NULL when the file cannot be read. `files` starts empty. */
const char *tt_line_hash(tt_map *files, const tt_report_data *report, tt_span span);
/* tt_finding_message, then a line for each link of the chain and each note. */
const char *tt_finding_story(const tt_report_data *report, const tt_finding *finding);
const char *tt_joined(tt_arena *arena, const tt_strings *strings);

/* A JSON string for any bytes, or null for NULL. */
json_t *tt_json_text(tt_arena *arena, const char *text);
/* Appends the value, indented and with a final newline, and releases it. */
void tt_json_write(tt_buffer *out, json_t *value);

/* A terminal's select-graphic-rendition parameters. */
#define TT_STYLE_BOLD "1"
#define TT_STYLE_GREEN "1;32"
const char *tt_severity_style(tt_severity severity);
/* Appends text that is already fit for a terminal, in `style` when the report has colour. */
void tt_styled(tt_buffer *out, const tt_report_data *report, const char *style, const char *text);

#endif
