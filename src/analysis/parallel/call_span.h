// When a rank was in an MPI call, and what another did meanwhile, as their timelines have it. Ranks
// are given by number.
#ifndef NESTPROF_ANALYSIS_PARALLEL_CALL_SPAN_H
#define NESTPROF_ANALYSIS_PARALLEL_CALL_SPAN_H

#include "analysis/engine/query.h"

struct call_span {
    double from_us, until_us; // since the run began
};

// From the first bin that has the call to the last. False if none has.
bool find_call_span(const struct query *query, uint32_t rank, const char *call,
                    struct call_span *span);

// By node, in all bins that reach into the span, without the threads that the query hides. The
// caller frees it. NULL if the rank has no timeline of the query's table.
double *seconds_in_span(const struct query *query, uint32_t rank, struct call_span span);

#endif
