// Reads the ranks of a pass, shared among the profile's team or among forks made for the pass.
#ifndef NESTPROF_ANALYSIS_ENGINE_PASS_WORK_H
#define NESTPROF_ANALYSIS_ENGINE_PASS_WORK_H

#include "analysis/engine/rank_pass.h"

size_t pass_readings(const struct rank_pass *pass); // one for each rank, or each stride

// Only the team's leader gets the whole result. The caller frees it.
void *work_out_each_rank(const struct rank_pass *pass); // `width` doubles for each reading
void *work_out_spreads(const struct rank_pass *pass);   // `width` spreads

#endif
