// Sends the calling thread SAMPLE_SIGNAL at the sampling rate. Everything here is signal safe.
#ifndef NESTPROF_RUNTIME_CORE_TICKER_H
#define NESTPROF_RUNTIME_CORE_TICKER_H

#include "layout/arena.h"

#include <signal.h>
#include <stdbool.h>

// Ignored by default, so that one left pending across exec kills nothing.
#define SAMPLE_SIGNAL SIGURG

struct ticker {
    enum arena_clock clock; // ARENA_CLOCK_NONE while stopped
    int timer;              // the kernel's id
    void *perf_page;        // keeps the event alive without a descriptor
    int perf_descriptor;    // long closed, but the event's signals still carry it
    bool used_perf;
    uint64_t rest_start_ns, rest_ns; // on the clock that weighs samples
};

// The best clock for the settings, if the kernel should allow it.
enum arena_clock ticker_preferred_clock(void);

// Falls back from ARENA_CLOCK_PERF to ARENA_CLOCK_CPU, and stays stopped if that fails too.
// `early` asks for the first tick as soon as possible, instead of after a period.
void ticker_start(struct ticker *ticker, enum arena_clock clock, bool early);
void ticker_stop(struct ticker *ticker); // from any thread

// A sample slower than the period would find the next tick waiting, and the program would never
// run. So ticks are ignored for a multiple of the CPU time that the last sample took.
struct sample_start {
    uint64_t now_ns, wall_ns, cpu_ns;
};

// `now_ns` is from the clock that weighs samples. False when this tick is to be ignored.
bool ticker_begin_sample(const struct ticker *ticker, uint64_t now_ns, struct sample_start *start);
void ticker_end_sample(struct ticker *ticker, const struct sample_start *start);

// Whether so long has passed since the sample began that its cost is worth a look.
bool ticker_sample_was_long(const struct sample_start *start);

// The time from the last sample to the next, if no tick is lost.
uint64_t ticker_interval_ns(const struct ticker *ticker);

// Tells ticks from the program's own signals. `ticker` is NULL on a thread without one.
bool ticker_sent(const struct ticker *ticker, const siginfo_t *signal);

#endif
