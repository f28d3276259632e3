// Keeps the stacks of one bin few, at the least cost in accuracy. Signal safe.
#ifndef NESTPROF_RUNTIME_CORE_BIN_STACKS_H
#define NESTPROF_RUNTIME_CORE_BIN_STACKS_H

#include "runtime/core/bins.h"

void bin_stacks_add(struct bins *bins, struct timeline_bin *bin, struct timeline_stack stack);

// value >> shift, rounded up or down at random so that it is right on average.
uint64_t bin_stacks_round(struct bins *bins, uint64_t value, unsigned shift);

#endif
