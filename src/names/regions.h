// The names of OpenMP's parallel regions and tasks, and of the runtimes that run them.
#ifndef NESTPROF_NAMES_REGIONS_H
#define NESTPROF_NAMES_REGIONS_H

#include <stdbool.h>
#include <stddef.h>

// A body is named after the function that holds it: "triangle [omp:9]" at line 9, and without a
// line "triangle [omp #0]" or "triangle [omp]". `mark` may be "". The caller frees the name.
char *region_name(const char *holder, unsigned line, const char *mark);

// Whether the name is one of ours, as opposed to a compiler's.
bool is_region_name(const char *name);
unsigned region_line(const char *name); // 0 when the name has none

// The length of the holder's name at the start of a body's, be it ours or a compiler's, such as
// "triangle._omp_fn.0". It is 0 for any other name.
size_t region_holder_size(const char *name);

// Whether a compiler gave this name to a body. Clang's may name no holder: ".omp_outlined..2".
bool is_outlined_symbol(const char *symbol);

// `library` is a base name, or NULL.
bool is_openmp_runtime(const char *function, const char *library);

#endif
