// Tells the user's source files from those of the system and of libraries, by their paths.
#ifndef NESTPROF_ANALYSIS_LISTINGS_OWN_SOURCE_H
#define NESTPROF_ANALYSIS_LISTINGS_OWN_SOURCE_H

#include "analysis/listings/lines.h"

// Puts the user's functions before the others, and the user's files first in each function. A
// header is the user's if it lies beside one of the user's other files, or in the include/ of their
// project. Order is otherwise kept.
void annotation_put_own_first(struct annotation *annotation);

// Whether the row is a function whose source is known, and is neither installed nor the system's.
bool is_own_function(const struct label *label);

#endif
