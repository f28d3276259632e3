// What the name of an output promises about its format.
#ifndef NESTPROF_CLI_OPTIONS_OUTPUT_NAME_H
#define NESTPROF_CLI_OPTIONS_OUTPUT_NAME_H

#include <stdbool.h>

// The format that the path's extension stands for, as its usual extension ("html" for x.HTM).
// It is "" where the name promises none, or the path is NULL.
const char *format_of_name(const char *path);

// Says so if the name promises a format other than `format`, which is "" for one with no extension
// of its own. `advice` is a sentence on what the command writes.
bool name_suits(const char *path, const char *format, const char *advice);

#endif
