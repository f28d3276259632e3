// The state of each thread, which life/threads.h gives out and takes back.
#ifndef NESTPROF_RUNTIME_CORE_THREAD_H
#define NESTPROF_RUNTIME_CORE_THREAD_H

#include "layout/events.h"
#include "layout/positions.h"
#include "runtime/core/kernel.h"
#include "runtime/core/source.h"
#include "runtime/core/ticker.h"

// Whether the program wants SAMPLE_SIGNAL blocked.
struct signal_wish {
    bool blocked;
    // What has been blocked along with it ever since. If one of these is found open, the mask was
    // replaced where we could not see (by siglongjmp, or by Go's runtime) and the wish is void.
    signal_bits companions;
};

// Where a thread came from, which is how its work finds the timer that started it. Zero for a
// thread without a creator.
struct thread_origin {
    struct thread *creator;
    uint32_t creator_order; // tells the creator from a later thread with the same state
    struct timer *timer;    // open on the creator at the time, or NULL
    uint64_t timer_started; // tells that call from later ones
    bool pooled;            // known to wait for work
    arena_ref creator_record;
    size_t depth; // of the creator's stack, which the thread's `frames` hold until it starts; or 0
};

// What a new thread is to do, and what it inherits.
struct thread_launch {
    void *(*posix_routine)(void *); // one of these two is set
    int (*c11_routine)(void *);
    void *argument;
    size_t stack_size;
    bool shuns_signals; // any signal might kill it
    struct signal_wish wish;
    struct thread_origin origin;
    uintptr_t python_thread; // the threading.Thread that it is to run, or 0
    _Atomic uint32_t *begun; // if not NULL, the creator waits for this with thread_await
};

enum {
    MAX_INHERITED_TIMERS = 128,
    THREAD_WALK_MEMORY = 7200, // bytes
};

// The timers open at a fork, outermost first.
struct inherited_timers {
    size_t count;
    uint64_t keys[MAX_INHERITED_TIMERS];
};

// How often a thread has left the CPU.
struct switches {
    uint64_t sleeps, preemptions;
};

// The kernel's figures of a thread, as sources/cpu/clocks.h last read them.
struct thread_clocks {
    _Atomic uint64_t latest[ARENA_FIGURES];
    struct switches switches; // at its latest sample
};

// What sources/cpu/timeline.h has not yet put in a bin.
struct unbinned_time {
    arena_ref tally; // of the latest sample
    uint32_t samples;
    uint64_t from_ns, until_ns; // CLOCK_MONOTONIC
    uint64_t own_ns, stackless_ns, state_ns[ARENA_STATES];
};

// See sources/cpu/position.h.
struct thread_position {
    struct arena_position *record;
    uint16_t count, depths[POSITION_STAYS]; // of its stays
};

// See python/thread_names.h.
struct python_identity {
    uintptr_t object; // its threading.Thread, or 0
    arena_ref name;   // the latest record of it
    uint32_t name_count;
};

// See sources/events/counter.h.
struct event_counter {
    struct perf_event_mmap_page *ring; // NULL while closed
    uint64_t count;                    // at the latest overflow that was read
    uint64_t carried;                  // events that wait for a stack
};

struct thread_events {
    _Atomic bool held;
    uint64_t spent_ns; // on samples
    struct event_counter counters[MOST_EVENTS];
    struct arena_tally *accounts[MOST_EVENTS]; // see layout/events.h
};

struct thread {
    struct thread *next, *next_free;
    struct thread_launch launch;
    bool running;
    bool found;            // it was there before the recording, and was enrolled from outside
    _Atomic bool resident; // its this_thread points here
    pid_t tid;
    pthread_t handle;
    _Atomic bool owed_signal; // see signal_send.h
    uint32_t order;
    arena_ref record;          // 0 when there was no room for one
    struct timer_tree *timers; // NULL until this state first has a timer
    struct inherited_timers inherited;
    struct python_identity python;
    struct unwind_bounds bounds;
    stack_t signal_stack;

    struct ticker ticker;
    bool suspended;
    _Atomic bool storing; // a sample
    struct source_turn turn;
    _Atomic uint64_t settled_ns; // the thread's clock up to which its time is accounted for
    uint32_t samples;
    uint64_t created_ns; // CLOCK_MONOTONIC
    struct thread_clocks clocks;
    struct unbinned_time unbinned;
    struct thread_position position;
    struct thread_events events;
    struct stack_path previous;
    unwind_frame frames[ARENA_MAX_DEPTH];
    uint64_t walk_memory[THREAD_WALK_MEMORY / sizeof(uint64_t)]; // for python/mixed_stack.h
    struct stack_path event_path; // last, since most runs never touch it
};

// NULL on a thread that we did not see start, and after its end.
extern _Thread_local struct thread *this_thread;

// Every state, running or not, linked by `next`. Needs the lock.
extern struct thread *all_threads;

// Copies the thread's present name to its record. Signal safe; needs the lock.
void thread_update_name(const struct thread *thread);

#endif
