// Why something failed, in words for the user. Functions that can fail return false (or NULL) and
// fill one of these; only the command line prints it.
#ifndef NESTPROF_BASE_ERROR_H
#define NESTPROF_BASE_ERROR_H

#include "base/memory.h"

#include <stdbool.h>

struct error {
    char message[2048];
};

void error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2);
// Puts "CONTEXT: " before the message, to name the file or the place.
void error_add_context(struct error *error, const char *format, ...) PRINTF_LIKE(2);

// Both are false, for `return fail(error, ...)`.
#define fail(...) (error_set(__VA_ARGS__), false)
#define fail_in(...) (error_add_context(__VA_ARGS__), false)

#endif
