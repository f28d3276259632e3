// What the samples of `run --event` miss, and on which ranks each event was counted at all.
#ifndef NESTPROF_RUNDIR_TABLES_EVENTS_H
#define NESTPROF_RUNDIR_TABLES_EVENTS_H

#include "rundir/tables/samples.h"

// Whether a source, by its number, is an event that no thread could count. It must get no column.
bool event_went_uncounted(const struct arena_file *file, size_t source);

struct event_cover {
    text_id name;
    bool counted;
    double balance_ns; // the CPU time of the images that counted it, less that of the others
};

// Zero is empty.
struct rank_events {
    VECTOR(struct event_cover) covers;
};

// Call after samples_add.
void events_add(struct rank_events *events, struct samples *samples, const struct wall *wall);

// Notes whether the rank counted each event: a wrapper that could is of no use if its program could
// not. Leaves `events` empty.
void events_end_rank(struct rank_events *events, struct profile *profile, uint32_t number);

#endif
