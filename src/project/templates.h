/* The headers that a build writes when it is configured. */
#ifndef TRAVERSE_TIDY_PROJECT_TEMPLATES_H
#define TRAVERSE_TIDY_PROJECT_TEMPLATES_H

#include "script.h"

/* The header's text. The macros that it leaves open are defined later, if an error asks for them. */
const char *tt_template_fill(tt_project *project, const tt_script_output *output, tt_source *template);
/* Whether a script writes the header, or the tree has a template for it. `template` may become NULL. */
bool tt_is_configured(const char **template, tt_project *project, const tt_job *job, const char *header);
/* An include folder, which exists only as overlays, with a stand-in for the header. NULL when none can be made. */
const char *tt_stand_in_folder(tt_project *project, const tt_job *job, const char *header, const char *includer);

#endif
