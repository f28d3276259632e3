// What a profile measures. The reader says once what each metric means and what its unit is; a name
// is only for people, and nothing later may conclude anything from it.
#ifndef NESTPROF_MODEL_METRIC_H
#define NESTPROF_MODEL_METRIC_H

#include "base/quantity.h"

#include <stdbool.h>
#include <stdint.h>

// Files store these numbers, so a new one goes last.
enum meaning {
    MEANING_PLAIN,   // only its name says what it counts: page faults, cache misses
    MEANING_COUNTER, // a user's
    MEANING_CPU_TIME,
    MEANING_WALL_TIME,  // sampled
    MEANING_TIMER_TIME, // of timers, on the wall clock; always named METRIC_TIME
    MEANING_SAMPLES,
    MEANING_EFFORT, // an estimate that stands for time: cycles, or the weights of stacks
    MEANING_INSTRUCTIONS,
    MEANING_CALLS,
    MEANING_FLOPS,
    MEANING_MESSAGES,
    MEANING_MESSAGE_BYTES,
    MEANING_REDUCTIONS,
    MEANING_LEAKED,
    MEANING_HEAP_PEAK, // held by each process at its own peak, so a sum of processes is no peak
    MEANING_HEAP_LIVE, // held at the end, or now
    MEANING_HEAP_ALLOCATED,
    MEANING_COUNT
};

// By the word that a run directory has for it. An unknown word is MEANING_PLAIN.
enum meaning meaning_named(const char *word);

enum metric_flags {
    // Threads run side by side, so a rank's value is that of its longest thread, not their sum.
    METRIC_CONCURRENT = 1,
    // Every stack that did not reach the start of its thread hangs under a KIND_LOSS frame.
    METRIC_STACKS_CHECKED = 2,
    // It adds up to the lifetimes of the threads, and all but user time is on states (states.h).
    METRIC_HAS_STATES = 4,
};

#define METRIC_TIME "time"
#define METRIC_CALLS "calls"
#define METRIC_FLOPS "flops"
#define METRIC_MESSAGES "messages"
#define METRIC_BYTES "bytes"
#define METRIC_REDUCTIONS "reductions"
#define METRIC_HEAP_PEAK "heap-peak"
#define METRIC_HEAP_LIVE "heap-live"
#define METRIC_HEAP_ALLOCATED "heap-allocated"
#define USER_PREFIX "user." // before the name of a user's counter, where that alone is taken

struct metric {
    uint32_t name, unit_name; // texts of the profile; that of UNIT_OTHER is a foreign file's word
    double scale;             // units per raw value; whole raw values are exact, and small on disk
    uint32_t flags;
    enum meaning meaning;
    enum unit unit;
};

static inline bool is_of_heap(enum meaning meaning) {
    return meaning == MEANING_HEAP_PEAK || meaning == MEANING_HEAP_LIVE ||
           meaning == MEANING_HEAP_ALLOCATED;
}

// Whether a rank with more of it takes longer, so that it can tell balance and efficiency.
static inline bool metric_tracks_time(const struct metric *metric) {
    return metric->unit == UNIT_SECONDS || metric->meaning == MEANING_CPU_TIME ||
           metric->meaning == MEANING_SAMPLES || metric->meaning == MEANING_EFFORT ||
           metric->meaning == MEANING_INSTRUCTIONS;
}

#endif
