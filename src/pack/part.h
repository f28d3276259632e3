// What one member of a team makes of its share of a run's ranks.
#ifndef NESTPROF_PACK_PART_H
#define NESTPROF_PACK_PART_H

#include "pack/orders.h"
#include "pack/spooled.h"
#include "rundir/tables/samples.h"
#include "rundir/tables/timers.h"

// The tables of a part's profile. A run that was not sampled leaves the first without columns,
// and one without a heap the last.
enum {
    SAMPLE_TABLE,
    TIMER_TABLE,
    HEAP_TABLE,
    PART_TABLES
};

struct part {
    // Its series have no cells. A rank's number is its index in the run, and its `cpu` is the CPU
    // time that was sampled.
    struct profile *profile;
    VECTOR(struct sample_totals) batches;
    struct timer_totals timers;
    struct buffer misuses; // as timer_notes.h has them
};

// Puts the cells in `spooled`. Free the part either way.
bool part_read(struct part *part, const struct orders *orders, struct spooled *spooled,
               struct error *error);
void part_free(struct part *part);

bool part_encode(const struct part *part, struct buffer *message, struct error *error);
bool part_decode(struct part *part, const struct buffer *message, struct error *error);

#endif
