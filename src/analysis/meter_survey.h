// Surveys that read each rank with a meter. The caller frees what they return.
#ifndef NESTPROF_ANALYSIS_METER_SURVEY_H
#define NESTPROF_ANALYSIS_METER_SURVEY_H

#include "analysis/spread.h"

// For each of the query's ranks, the self of every row and then the whole.
double *meter_each_rank(struct meter *meter);

// The spreads of every row's self, then those of every row's total, and last that of the whole.
struct spread *meter_spreads(struct meter *meter);

#endif
