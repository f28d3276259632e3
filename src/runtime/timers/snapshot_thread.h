// Timers run on while a program waits, and when it is not sampled, so no sample can be relied on
// to save them. Where the arena is a snapshot, a thread of ours does it. That thread lives only
// as long as one of the program's that has timers, and so never keeps a process from ending.
#ifndef NESTPROF_RUNTIME_TIMERS_SNAPSHOT_THREAD_H
#define NESTPROF_RUNTIME_TIMERS_SNAPSHOT_THREAD_H

// The calling thread has timers, or has ended. Neither may be called with the lock held.
void snapshot_thread_enlist(void);
void snapshot_thread_discharge(void);

// Ends the thread, whoever still has timers.
void snapshot_thread_stop(void);

// In the child of a fork, which stays on one thread until it has timers of its own. The timers
// that it inherits are begun between these two.
void snapshot_thread_hold_after_fork(void);
void snapshot_thread_release_after_fork(void);

#endif
