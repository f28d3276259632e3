// Finds which of several sets of patterns hold a name, in one pass over the name. A pattern is a
// name that may go on with a version, as in libc-2.28.so or memalign@@GLIBC_2.2.5; one that ends in
// * may go on with anything.
#ifndef NESTPROF_NAMES_PATTERN_SETS_H
#define NESTPROF_NAMES_PATTERN_SETS_H

#include "base/id_map.h"
#include "base/vector.h"

enum {
    PATTERN_SETS = 64
};

// A tree of the patterns' beginnings. Zero is empty; it is meant to last as long as the process.
struct pattern_sets {
    struct id_map longer;             // beginnings, by a beginning and the next byte
    VECTOR(struct pattern_ends) ends; // by beginning; the first is the empty one
};

// `patterns` ends with NULL, or is NULL.
void pattern_sets_add(struct pattern_sets *sets, unsigned set, const char *const *patterns);

// A bit for each set. None holds a NULL name.
uint64_t pattern_sets_holding(const struct pattern_sets *sets, const char *name);

#endif
