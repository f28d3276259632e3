// The metric `wall` has a thread's exact time off the CPU, and the bins only what samples saw of
// it. The difference goes into the gaps of the bins in which that thread was seen, so that both
// agree.
#ifndef NESTPROF_RUNDIR_TABLES_TIMELINE_GAPS_H
#define NESTPROF_RUNDIR_TABLES_TIMELINE_GAPS_H

#include "rundir/tables/timeline.h"

// The entries are one rank's, by bin and then by thread, and stay so. The table must still have
// that rank's cells.
void fill_timeline_gaps(struct profile *profile, struct table *table, const struct time_bin *bins,
                        struct time_entry_list *list);

#endif
