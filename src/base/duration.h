// Lengths of time as people write them: "90s", "2min", "1.5h", "250ms", or a number of seconds.
#ifndef NESTPROF_BASE_DURATION_H
#define NESTPROF_BASE_DURATION_H

#include <stdbool.h>

// False for any other text, and for what is negative or longer than ten years.
bool duration_parse(const char *text, double *seconds);

#endif
