// Sentences on where a job stands. The caller frees what these return.
#ifndef NESTPROF_ANALYSIS_PARALLEL_STANDING_WORDS_H
#define NESTPROF_ANALYSIS_PARALLEL_STANDING_WORDS_H

#include "analysis/parallel/standings.h"

char *ranks_in_words(const uint32_t *ranks, size_t count); // "rank 17", "255 ranks (0-16,18-255)"

// "255 ranks had waited 52 min in MPI_Allreduce; rank 17 was in read_restart". It names the largest
// group and the oddest. NULL if no thread was seen.
char *standings_in_words(const struct standings *standings);

#endif
