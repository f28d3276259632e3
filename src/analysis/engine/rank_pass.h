// A pass over a query's ranks. A profile's summaries may know the answer already, and a team shares
// the pass: all its members must make the same ones, in the same order. Whatever a usual view reads
// of all ranks goes through here.
#ifndef NESTPROF_ANALYSIS_ENGINE_RANK_PASS_H
#define NESTPROF_ANALYSIS_ENGINE_RANK_PASS_H

#include "analysis/engine/spread.h"

// Part of every summary's key, so that summaries of another version are passed over for the cells.
// Raise it whenever a pass's results change. Release 1.0.0 had none.
#define ANALYSIS_VERSION 4

struct key_part {
    const void *bytes; // may be NULL
    size_t size;
};

struct rank_pass {
    const struct query *query;
    // With the query's table and paths, these must hold everything that the result depends on.
    const char *name;
    struct key_part parts[8];
    size_t width; // numbers for each rank
    void (*read)(void *context, const struct query_rank *rank, double *numbers);
    void *context;
    // Unless 0, rank_pass_each_rank reads only every so many ranks, and `read` speaks for those
    // between. It must be among the parts, and the pass is not for a team that packs.
    size_t stride;
};

// Whether rank_pass_each_rank would answer without reading. All members of a team agree.
bool rank_pass_is_summarised(const struct rank_pass *pass);
bool rank_pass_has_spreads(const struct rank_pass *pass); // the same of rank_pass_spreads

// The caller frees what these return.
struct spread *rank_pass_spreads(const struct rank_pass *pass); // one for each of a rank's numbers
double *rank_pass_each_rank(const struct rank_pass *pass);      // `width` numbers for each rank

// Makes passes of one query together, so that cells are decoded once, and keeps the results for
// rank_pass_spreads. Only if the first function allows it, for the sum of their widths.
bool rank_passes_can_prepare(const struct query *query, size_t width);
void rank_passes_prepare_spreads(const struct rank_pass *passes, size_t count);

#endif
