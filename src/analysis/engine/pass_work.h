// Reads the ranks of a pass, shared among the profile's team or among forks made for the pass.
#ifndef NESTPROF_ANALYSIS_ENGINE_PASS_WORK_H
#define NESTPROF_ANALYSIS_ENGINE_PASS_WORK_H

#include "analysis/engine/rank_pass.h"
#include "base/team.h"

// As team_fork, but a member that meets damaged cells ends without a word. The leader should then
// do the work itself, and meet the same fault.
struct team *team_of_readers(size_t most);

size_t pass_readings(const struct rank_pass *pass); // one for each rank, or each stride

// Only the team's leader gets the whole result. The caller frees it.
void *work_out_each_rank(const struct rank_pass *pass); // `width` doubles for each reading
void *work_out_spreads(const struct rank_pass *pass);   // `width` spreads

#endif
