/* The quoted source line under a diagnostic. */
#ifndef TRAVERSE_TIDY_REPORT_SNIPPET_H
#define TRAVERSE_TIDY_REPORT_SNIPPET_H

#include "traverse_tidy/report.h"

/* The width of the line numbers beside a snippet of `line`. */
int tt_snippet_gutter(uint32_t line);
/* Appends the first line of `span` and a caret. `suggestion`, which may be NULL, starts on that line and has no
 * line end in its text; it is shown below the bytes that it replaces. */
void tt_snippet_write(tt_buffer *out, const tt_report_data *report, tt_span span, const tt_edit *suggestion);

#endif
