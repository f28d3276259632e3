// The largest heap of each rank, by one rank pass.
#ifndef NESTPROF_ANALYSIS_MEMORY_HEAP_PEAKS_H
#define NESTPROF_ANALYSIS_MEMORY_HEAP_PEAKS_H

#include "analysis/memory/heap_cells.h"

// Of one rank's processes. All is NAN if none has a heap.
struct rank_heap {
    double peak, peak_leader;     // bytes, and the index of that process's first thread
    double growth, growth_leader; // the most that one still holds from steady growth
};

// One for each of the query's ranks. The caller frees them.
struct rank_heap *rank_heaps_of(const struct heap_reader *reader);

// The peak of each chosen rank's largest process, by rising rank number; NAN where it is unknown.
// NULL if the profile has no heap. The caller frees them.
double *heap_peaks_by_rank(const struct profile *profile, const struct selection *selection);

#endif
