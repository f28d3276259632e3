// Qualified names for code of Python 3.9 and 3.10, which knows only the last part of its own. They
// come from the source, and only where that agrees with the code.
#ifndef NESTPROF_SYMBOLS_PYTHON_SCOPES_H
#define NESTPROF_SYMBOLS_PYTHON_SCOPES_H

#include "base/dictionary.h"
#include "base/vector.h"

// Each file is read once. Zero is the empty set.
struct python_scopes {
    struct dictionary paths;
    VECTOR(struct python_outline) outlines; // by path
};

// "Fitter.residuals" for "residuals", or else the name as it is. The caller frees it.
char *python_qualified_name(struct python_scopes *scopes, const char *path, uint32_t first_line,
                            const char *name);
void python_scopes_free(struct python_scopes *scopes);

#endif
