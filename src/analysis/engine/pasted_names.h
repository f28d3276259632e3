// Names that were pasted into a regular expression, where their signs would mean something else.
#ifndef NESTPROF_ANALYSIS_ENGINE_PASTED_NAMES_H
#define NESTPROF_ANALYSIS_ENGINE_PASTED_NAMES_H

#include <stdbool.h>
#include <stddef.h>

// One of the parts between an expression's outermost "|". It borrows the expression.
struct alternative {
    const char *text; // without its anchors, and not ended by a NUL
    size_t size;
    bool at_start, at_end; // it has "^" or "$"
};

// Takes the first alternative of `*rest`, which becomes NULL after the last.
struct alternative alternative_next(const char **rest);

// Whether the name holds the alternative, read as plain text.
bool alternative_is_in(const struct alternative *alternative, const char *name);

// Escapes the signs that nobody means as operators, as in `operator()` or `[outside timers]`.
// The caller frees the result.
char *escape_pasted_names(const char *expression);

#endif
