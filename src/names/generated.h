// The names by which users know the functions that Numba and Julia compile.
#ifndef NESTPROF_NAMES_GENERATED_H
#define NESTPROF_NAMES_GENERATED_H

#include <stdbool.h>

// The caller frees the results, which are NULL for a symbol of another kind.
char *numba_name(const char *symbol);      // "kernel"
char *numba_full_name(const char *symbol); // "package.module.kernel"
char *julia_name(const char *symbol);

// Whether it only unpacks the arguments for the function of the same name.
bool is_generated_wrapper(const char *symbol);

#endif
