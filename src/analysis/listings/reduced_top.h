// What a ranking needs besides, in a file that has already reduced its ranks.
#ifndef NESTPROF_ANALYSIS_LISTINGS_REDUCED_TOP_H
#define NESTPROF_ANALYSIS_LISTINGS_REDUCED_TOP_H

#include "analysis/engine/listing.h"

// PETSc's text log gives extremes for events, and only means for stages. Where both are asked for,
// ranks those means among the rows of list_top, under names that say what they are.
void add_stage_means(const struct query *query, struct listing *listing);

// For scripts, the total of a nested PETSc log is the file's own: the time of the longest rank.
// Puts that in the place of the mean, with a warning that gives both.
void use_stated_total(const struct query *query, struct listing *listing);

#endif
