// Finds out what a stream can show.
#ifndef NESTPROF_CLI_CONSOLE_TERMINAL_H
#define NESTPROF_CLI_CONSOLE_TERMINAL_H

#include "views/layout/output.h"

// Text output, as wide as the terminal or COLUMNS, in colour on a terminal unless NO_COLOR is set.
struct output output_to(FILE *stream);

bool can_redraw(FILE *stream);
size_t terminal_height(FILE *stream); // in lines; 0 when unknown

#endif
