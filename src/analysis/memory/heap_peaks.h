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

struct rank_peak {
    uint32_t rank; // its number
    double bytes;  // of its largest process, or NAN
};

// One for each chosen rank, by rising number; none without a heap. The caller frees them.
struct rank_peak *heap_peaks_by_rank(const struct profile *profile,
                                     const struct selection *selection, size_t *count);

#endif
