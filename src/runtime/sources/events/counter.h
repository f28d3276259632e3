// One event's counter on one thread. It sends the thread SAMPLE_SIGNAL at each overflow, and lives
// by its mapped ring alone. Everything here is signal safe, and may change errno.
#ifndef NESTPROF_RUNTIME_SOURCES_EVENTS_COUNTER_H
#define NESTPROF_RUNTIME_SOURCES_EVENTS_COUNTER_H

#include "runtime/core/thread.h"

// Events since the last reading, scaled up where the counter was multiplexed.
struct counter_reading {
    uint64_t latest;  // that the newest overflow stands for
    uint64_t earlier; // of overflows whose signals came late, or never
    bool multiplexed;
};

// For descriptors_use. Its signals will carry ticker.event_descriptor. Returns 0, or an errno.
int counter_open(struct event_counter *counter, struct event_code code, struct thread *thread);

// These need an open counter.
struct counter_reading counter_read(struct event_counter *counter, struct event_code code);
bool counter_never_ran(const struct event_counter *counter, struct event_code code);
void counter_close(struct event_counter *counter);

#endif
