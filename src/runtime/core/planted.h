// The rule of base/planted.h, for a program that makes its own run directory and has libc alone.
#ifndef NESTPROF_RUNTIME_CORE_PLANTED_H
#define NESTPROF_RUNTIME_CORE_PLANTED_H

#include <stdbool.h>

// Whether neither `path` nor a link on the way to it was planted by another user. Otherwise it sets
// errno. Not for signal handlers, as it takes much stack.
bool planted_is_absent(const char *path);

#endif
