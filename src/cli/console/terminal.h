// Finds out what a stream can show.
#ifndef NESTPROF_CLI_CONSOLE_TERMINAL_H
#define NESTPROF_CLI_CONSOLE_TERMINAL_H

#include "base/progress.h"
#include "views/layout/output.h"

// Text output, as wide as the terminal or COLUMNS, in colour on a terminal unless NO_COLOR is set.
struct output output_to(FILE *stream);

bool can_redraw(FILE *stream);
size_t terminal_height(FILE *stream); // in lines; 0 when unknown

// A bar on standard error, for work that turns out to be long. Only on a terminal.
progress_listener progress_show;

#endif
