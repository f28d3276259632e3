// The flat table of each rank, by stage, as PETSc keeps it.
#ifndef NESTPROF_ANALYSIS_LISTINGS_STAGE_TABLE_H
#define NESTPROF_ANALYSIS_LISTINGS_STAGE_TABLE_H

#include "analysis/engine/query.h"

#define STAGE_FIGURES 6

// An event's values are inclusive. NAN is unknown.
struct stage_row {
    uint32_t rank; // its place among the chosen ranks
    const char *stage;
    const char *event;             // NULL for the stage itself, without the stages inside it
    double figures[STAGE_FIGURES]; // calls, time, messages, bytes, reductions, flops
};

// Rank by rank and stage by stage, each stage before its events. The query's metric is the time.
void for_each_stage_row(const struct query *query,
                        void (*visit)(const struct stage_row *row, void *context), void *context);

#endif
