// The flat ranking: one row for each function, timer or other group.
#ifndef NESTPROF_ANALYSIS_LISTINGS_TOP_H
#define NESTPROF_ANALYSIS_LISTINGS_TOP_H

#include "analysis/engine/listing.h"

// Starts the listing, and fills it by falling self.
void list_top(const struct query *query, struct listing *listing);

// The same, with the instruction mix of hot rows.
void list_top_with_mix(const struct query *query, struct listing *listing);

// That too, and tells the rows that wait from those that work.
void list_hot_spots(const struct query *query, struct listing *listing);

// As list_top, but a timer is one row whatever stages it runs in.
void list_top_over_stages(const struct query *query, struct listing *listing);

// PETSc's text log gives extremes for events, and only means for stages. Where both are asked for,
// ranks those means among the rows of list_top, under names that say what they are.
void add_stage_means(const struct query *query, struct listing *listing);

// For scripts, the total of a nested PETSc log is the file's own: the time of the longest rank.
// Puts that in the place of the mean, with a warning that gives both.
void use_stated_total(const struct query *query, struct listing *listing);

#endif
