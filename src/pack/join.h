// Makes one profile of a run's parts. The result does not depend on how the ranks were shared out.
#ifndef NESTPROF_PACK_JOIN_H
#define NESTPROF_PACK_JOIN_H

#include "pack/part.h"

// Empty if there is room for all the parts' counters. Otherwise the names of those that stay, each
// ended by a NUL, with which every part but the first must be read again. The caller frees it.
struct buffer choose_counters(const struct part *parts, size_t count);

// The profile has the run's ranks, and no table yet. It gets series without cells.
struct timer_totals join_parts(struct profile *profile, const struct part *parts, size_t count);

// Says where a part's tables went in the joined profile, or in a copy of it.
void find_part(struct profile *profile, const struct part *part, bool run_has_mpi,
               struct table_placement own[PART_TABLES]);

#endif
