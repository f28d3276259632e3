// The cost of each process or rank. Both add rows to a started listing.
#ifndef NESTPROF_ANALYSIS_LISTINGS_PROCESSES_H
#define NESTPROF_ANALYSIS_LISTINGS_PROCESSES_H

#include "analysis/engine/listing.h"

// Processes are numbered from 0 within each rank, by their start, so that runs can be compared.
void list_processes(const struct query *query, struct listing *listing);
void list_ranks(const struct query *query, struct listing *listing);

#endif
