// The half of profile_merge that adds up values, once the dictionaries are joined.
#ifndef NESTPROF_MODEL_MERGE_TABLES_H
#define NESTPROF_MODEL_MERGE_TABLES_H

#include "model/profile.h"

struct merge {
    struct profile *sum;
    const struct profile *part;
    bool as_rank;
    size_t earlier_ranks;                         // how many the sum had before this part
    uint32_t *frames, *metrics, *ranks, *threads; // the sum's id for each of the part's
    uint32_t main_thread;                         // with as_rank, the first of the new rank
};

bool merge_tables(const struct merge *merge, struct error *error);

// Unknown if either is.
double larger_of(double a, double b);

#endif
