// What the report's sentences on memory have in common. Texts belong to the listing.
#ifndef NESTPROF_ANALYSIS_DIAGNOSE_MEMORY_WORDS_H
#define NESTPROF_ANALYSIS_DIAGNOSE_MEMORY_WORDS_H

#include "analysis/listings/overview.h"
#include "analysis/memory/holders.h"

// " on rank 1" or " in process 4711", or "" where there was only one to choose.
const char *process_in_words(struct listing *texts, const struct memory *memory);

const char *holder_in_words(struct listing *texts, const struct holder *holder);

// The holder of a good part of the process's resident memory at its peak, or NULL.
const struct holder *main_holder(const struct memory *memory);
// "held 200 MiB", or "had allocated 200 MiB" where much of the heap was never touched.
const char *holding_in_words(struct listing *texts, const struct memory *memory,
                             const struct holder *holder);

// "823 MiB peak memory in all". For a part of the job, and in files that lack the whole job's, it
// is that of the largest process. NULL where that too is unknown.
const char *peak_memory_in_words(struct listing *texts, const struct profile *profile,
                                 const struct overview *overview);

// The whole job's peak by host, process and holder, to size a request by. NULL where that would add
// nothing to the words above.
const char *job_memory_line(struct listing *texts, const struct profile *profile,
                            const struct overview *overview, const struct memory *memory);

#endif
