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
    int event_descriptor; // the same for the signals of sources/events/, or 0
};

// The best clock for the settings, if the kernel should allow it.
enum arena_clock ticker_preferred_clock(void);

// Falls back from ARENA_CLOCK_PERF to ARENA_CLOCK_CPU, and stays stopped if that fails too.
// `early` asks for the first tick as soon as possible, instead of after a period.
void ticker_start(struct ticker *ticker, pid_t tid, enum arena_clock clock, bool early);
void ticker_stop(struct ticker *ticker); // from any thread

uint64_t ticker_period_ns(void);

// Tells ticks and the overflows of events from the program's own signals, and the second from the
// first. `ticker` is NULL on a thread without one.
bool ticker_sent(const struct ticker *ticker, const siginfo_t *signal);
bool ticker_sent_overflow(const struct ticker *ticker, const siginfo_t *signal);

#endif
