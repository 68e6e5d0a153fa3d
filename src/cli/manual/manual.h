/* The files that describe the command to other programs. Each is written from the option table. */
#ifndef TRAVERSE_TIDY_CLI_MANUAL_H
#define TRAVERSE_TIDY_CLI_MANUAL_H

#include "../option_table.h"

void tt_write_man_page(tt_buffer *out);
void tt_write_bash_completion(tt_buffer *out);
void tt_write_zsh_completion(tt_buffer *out);
void tt_write_fish_completion(tt_buffer *out);

#endif
