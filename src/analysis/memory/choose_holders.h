// Applies --match, --where and --sort to holders.
#ifndef NESTPROF_ANALYSIS_MEMORY_CHOOSE_HOLDERS_H
#define NESTPROF_ANALYSIS_MEMORY_CHOOSE_HOLDERS_H

#include "analysis/filter/choose.h"
#include "analysis/memory/holders.h"

// The columns are peak (also as self and total), at_end, allocated, growth, name, module and file.
// The choice's limit is left to the view.
bool choose_holders(struct memory *memory, const struct row_choice *choice, struct error *error);

#endif
