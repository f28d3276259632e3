// Takes each thread from its creation to its end. Ended threads' state is used again.
#ifndef NESTPROF_RUNTIME_LIFE_THREADS_H
#define NESTPROF_RUNTIME_LIFE_THREADS_H

#include "runtime/core/thread.h"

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

// Gives the calling thread a state, if it has none. False when memory is short.
bool thread_adopt_caller(void);

// The rest is for a process that is recorded from inside, and so time and again.

// Keeps threads from starting, ending and beginning their timers. It may be nested, is not signal
// safe, and does nothing in other processes.
void threads_hold(void);
void threads_release(void);

// These need the hold. The first starts a list for a new arena, and is false for lack of a key.
bool threads_start_late(void);
// Enrols a thread that is running already, without disturbing it. Needs every signal blocked.
struct thread *thread_enrol_found(pid_t tid, bool shuns_signals);
void threads_dismiss(void); // none is recorded any more; those that know their state keep it
void threads_dismiss_after_fork(void);

// The calling thread's state, which it learns now if it was found. NULL if it has none. Signal
// safe.
struct thread *thread_find_own(void);

#endif
