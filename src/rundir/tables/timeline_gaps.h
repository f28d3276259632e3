// The metric `wall` has a thread's exact time off the CPU, and the bins only what samples saw of
// it. The difference goes into the bins' gaps, at the places seen there or nearby, so both agree.
#ifndef NESTPROF_RUNDIR_TABLES_TIMELINE_GAPS_H
#define NESTPROF_RUNDIR_TABLES_TIMELINE_GAPS_H

#include "rundir/tables/timeline.h"

// The entries are one rank's, by thread and then by bin, and end up by bin and then by thread. The
// table must still have that rank's cells.
void fill_timeline_gaps(struct profile *profile, struct table *table, const struct time_bin *bins,
                        size_t bin_count, struct time_entry_list *list);

#endif
