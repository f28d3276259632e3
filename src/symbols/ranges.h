// Address ranges, which may nest or overlap, sorted once and then bisected. Zero is the empty set.
#ifndef NESTPROF_SYMBOLS_RANGES_H
#define NESTPROF_SYMBOLS_RANGES_H

#include "base/vector.h"

#include <stdint.h>

struct range {
    uint64_t start, end; // the end is excluded
    uint64_t reach;      // the greatest end of this range and those before it
    size_t value;
};

struct ranges {
    VECTOR(struct range) all;
};

void ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, size_t value);
void ranges_sort(struct ranges *ranges); // after the last addition, before the first search
void ranges_free(struct ranges *ranges);

// The ranges that hold the address, latest start first, and then NULL.
const struct range *ranges_find(const struct ranges *ranges, uint64_t address);
const struct range *ranges_next(const struct ranges *ranges, const struct range *found,
                                uint64_t address);

// The last range that starts at or before the address, whether or not it holds it; or NULL.
const struct range *ranges_before(const struct ranges *ranges, uint64_t address);

#endif
