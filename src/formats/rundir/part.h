// What one member of a team makes of its share of a run's ranks.
#ifndef NESTPROF_FORMATS_RUNDIR_PART_H
#define NESTPROF_FORMATS_RUNDIR_PART_H

#include "formats/rundir/orders.h"
#include "formats/rundir/samples.h"
#include "formats/rundir/spooled.h"
#include "formats/rundir/timers.h"

// The tables of a part's profile. A run that was not sampled leaves the first without columns.
enum {
    SAMPLE_TABLE,
    TIMER_TABLE,
    PART_TABLES
};

struct part {
    // Its series have no cells. A rank's number is its index in the run, and its `cpu` is the CPU
    // time that was sampled.
    struct profile *profile;
    VECTOR(struct sample_totals) batches;
    struct timer_totals timers;
    struct buffer slips; // as timer_notes.h has them
};

// Puts the cells in `spooled`. Free the part either way.
bool part_read(struct part *part, const struct orders *orders, struct spooled *spooled,
               struct error *error);
void part_free(struct part *part);

bool part_encode(const struct part *part, struct buffer *message, struct error *error);
bool part_decode(struct part *part, const struct buffer *message, struct error *error);

#endif
