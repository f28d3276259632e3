// Says why a profile, or some of its processes, has no heap.
#ifndef NESTPROF_ANALYSIS_MEMORY_ABSENCE_H
#define NESTPROF_ANALYSIS_MEMORY_ABSENCE_H

#include "model/profile.h"

// Sentences on the first process whose heap was passed over, or NULL. The caller frees them.
char *heap_left_out(const struct profile *profile);
// For a profile in which no heap was found. Never NULL; the caller frees it.
char *heap_absence(const struct profile *profile);

#endif
