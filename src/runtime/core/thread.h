// The state of each thread, from its creation to its end. Ended threads' state is used again.
#ifndef NESTPROF_RUNTIME_CORE_THREAD_H
#define NESTPROF_RUNTIME_CORE_THREAD_H

#include "runtime/core/stack_tree.h"
#include "runtime/signals/signal_mask.h"
#include "runtime/sources/cpu/ticker.h"
#include "runtime/timers/origin.h"

// What a new thread is to do, and what it inherits.
struct thread_launch {
    void *(*posix_routine)(void *); // one of these two is set
    int (*c11_routine)(void *);
    void *argument;
    size_t stack_size;
    bool shuns_signals; // any signal might kill it
    struct signal_wish wish;
    struct thread_origin origin;
    _Atomic uint32_t *begun; // if not NULL, the creator waits for this with thread_await
};

enum {
    MAX_INHERITED_TIMERS = 128
};

// The timers open at a fork, outermost first.
struct inherited_timers {
    size_t count;
    uint64_t keys[MAX_INHERITED_TIMERS];
};

struct thread {
    struct thread *next, *next_free;
    struct thread_launch launch;
    bool running;
    pid_t tid;
    pthread_t handle;
    _Atomic bool owed_signal; // see signal_send.h
    uint32_t order;
    arena_ref record;          // 0 when there was no room for one
    struct timer_tree *timers; // NULL until this state first has a timer
    struct inherited_timers inherited;
    struct unwind_bounds bounds;
    stack_t signal_stack;

    struct ticker ticker;
    bool suspended;
    uint64_t settled_ns; // the thread's clock up to which its time is accounted for
    uint32_t samples;
    struct stack_path previous;
    unwind_frame frames[ARENA_MAX_DEPTH];
};

// NULL on a thread that we did not see start, and after its end.
extern _Thread_local struct thread *this_thread;

// Every state, running or not, linked by `next`. Needs the lock.
extern struct thread *all_threads;

// Adopt the calling thread as the first of a new arena. False when memory is short.
bool threads_start(void);
bool threads_restart_after_fork(void);

// Of one copy of libc.
struct key_calls {
    int (*create)(pthread_key_t *key, void (*destructor)(void *));
    int (*discard)(pthread_key_t key);
};

// Has another copy of libc tell us of its threads' ends. False if it cannot, or does already.
bool threads_notice_ends_in(struct key_calls libc);

// The creator takes a state (NULL when memory is short), and gives it back if creation fails.
struct thread *thread_prepare(const struct thread_launch *launch);
void thread_discard(struct thread *thread);

// Waits until the thread whose launch has this flag is sampled.
void thread_await(_Atomic uint32_t *begun);

// The new thread calls this first. Its end is noticed however it comes.
void thread_begin(struct thread *thread);

// Copies the thread's present name to its record. Signal safe; needs the lock.
void thread_update_name(const struct thread *thread);

#endif
