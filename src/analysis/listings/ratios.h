// Instructions per cycle and miss rates, where a profile has samples of both events of a pair.
#ifndef NESTPROF_ANALYSIS_LISTINGS_RATIOS_H
#define NESTPROF_ANALYSIS_LISTINGS_RATIOS_H

#include "analysis/engine/listing.h"

// Gives the rows of list_top one amount for each pair: the ratio of their selves, each summed over
// the chosen ranks. It is unknown in a row with too few samples of either event.
void add_ratios(const struct query *query, struct listing *listing);

#endif
