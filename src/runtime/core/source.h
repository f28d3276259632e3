// The one way in for whatever is measured at a stack. A source takes a turn (source_begin), finds
// its stack, records its values, and ends the turn. All of it is signal safe, and none of it may be
// called with the lock held. It takes the lock only to append what the arena has not seen before.
#ifndef NESTPROF_RUNTIME_CORE_SOURCE_H
#define NESTPROF_RUNTIME_CORE_SOURCE_H

#include "runtime/core/kernel.h"
#include "runtime/core/stack_tree.h"

// Must last as long as the process. It is described in the arena at its first record.
struct source {
    struct arena_metric metrics[ARENA_MAX_METRICS]; // up to the first without a name
    unsigned extra_values; // that its tallies have after the metrics', for the source's own use
    // The budget: turns take at most one part in this many of a thread's time. 0 sets no limit.
    unsigned time_per_cost;
    bool rests_on_wall_clock; // else only the thread's CPU time counts as rest
    bool goes_by_ticks;       // its turns' `cpu_ns` may be as coarse as the kernel's tick
    bool in_handler;          // its turns begin with every signal blocked
    bool is_sampler;          // see struct arena_source
};

struct thread;

// When a source is called upon, as life/sources.h describes. It leaves out what it does not need.
struct source_life {
    void (*start)(void);
    void (*begin_thread)(struct thread *thread, uint64_t entered_ns);
    void (*end_thread)(struct thread *thread);
    void (*close)(void);
    void (*reopen)(void);
    void (*stop)(void);
};

// A source keeps one for each thread, zero at first.
struct source_turn {
    uint64_t now_ns;          // when the latest began, on the clock of the rest
    uint64_t cpu_ns, wall_ns; // the same on the thread's CPU clock, and CLOCK_MONOTONIC
    uint64_t rest_ns;         // from now_ns until the next may begin
    signal_bits mask;
    int saved_errno;
};

// False while the source rests, or the thread is inside a turn of any source: the caller then
// carries its values over to its next turn. Signals are blocked until the turn ends.
bool source_begin(const struct source *source, struct source_turn *turn);

// Adds `samples`, and one value for each metric, to the tally of a place. The tally never moves,
// and may be changed later by LIVE_ADD_SHARED. NULL when the values went to [overflow] instead.
struct arena_tally *source_record(const struct source *source, const struct stack_place *place,
                                  uint64_t samples, const uint64_t *values);

// The tally of a place, or else that of [overflow], with nothing added. NULL when neither has room.
struct arena_tally *source_tally(const struct source *source, const struct stack_place *place);

// `period_ns` is the time that must pass before the next turn in any case, or 0.
void source_end(const struct source *source, struct source_turn *turn, uint64_t period_ns);

// The wall time since the latest turn began.
uint64_t source_turn_ns(const struct source_turn *turn);

// For a new arena, in which no source is described yet.
void source_forget_all(void);

#endif
