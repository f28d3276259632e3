// Keeps SAMPLE_SIGNAL unblocked, while each thread sees the mask that the program asked for.
// Everything here is signal safe, and concerns the calling thread.
#ifndef NESTPROF_RUNTIME_SIGNALS_SIGNAL_MASK_H
#define NESTPROF_RUNTIME_SIGNALS_SIGNAL_MASK_H

#include "runtime/core/thread.h"

#include <ucontext.h>

struct signal_wish signal_mask_wish(void);

// For a new thread or image: takes over a real block, or else its creator's wish.
void signal_mask_adopt(struct signal_wish inherited);

// As pthread_sigmask.
int signal_mask_change(int how, const sigset_t *set, sigset_t *before);

// If the program has blocked this signal of its own, makes it pending and returns true. The signal
// then stays really blocked, and the thread unsampled, until signal_mask_reopen or a change.
bool signal_mask_defer(const siginfo_t *signal, ucontext_t *context);
void signal_mask_reopen(void);

// Bracket a wait that sets a mask of its own (or none, if NULL). The second is true if the wait is
// to be made again, because it let in a tick that had been held back.
void signal_mask_begin_wait(const sigset_t *mask);
bool signal_mask_end_wait(void);
void signal_mask_note_tick(const ucontext_t *context);

// Makes the wish real, for a call that depends on the kernel's mask. If this returns true, call
// signal_mask_reopen afterwards.
bool signal_mask_enforce(void);

#endif
