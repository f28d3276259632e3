// Where functions start and end according to .eh_frame, which stripping leaves in place.
#ifndef NESTPROF_SYMBOLS_FUNCTION_BOUNDS_H
#define NESTPROF_SYMBOLS_FUNCTION_BOUNDS_H

#include "symbols/elf_file.h"
#include "symbols/ranges.h"

// Fills and sorts `bounds`, leaving out entries that it cannot read.
void function_bounds_read(const struct elf_file *file, struct ranges *bounds);

#endif
