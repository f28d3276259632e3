// The hottest functions or timers, rank by rank.
#ifndef NESTPROF_ANALYSIS_LISTINGS_HEAT_MAP_H
#define NESTPROF_ANALYSIS_LISTINGS_HEAT_MAP_H

#include "analysis/engine/listing.h"

enum {
    HEAT_ROWS = 16,
    HEAT_BINS = 128
};

struct heat_map {
    struct number_range bins[HEAT_BINS]; // of rank numbers
    size_t bin_count, row_count;
    struct heat_row {
        struct label label;
        double values[HEAT_BINS]; // the mean self of the bin's ranks
    } rows[HEAT_ROWS];
};

// The query must have each rank's values. Labels keep their text in `texts`. The caller frees it.
struct heat_map *heat_map_of(const struct query *query, struct listing *texts);

#endif
