// Our handler for SAMPLE_SIGNAL, which passes on to the program the signals that are not ticks.
// Everything here is signal safe.
#ifndef NESTPROF_RUNTIME_SIGNALS_SIGNAL_ACTION_H
#define NESTPROF_RUNTIME_SIGNALS_SIGNAL_ACTION_H

#include <signal.h>
#include <stdbool.h>

void signal_action_install(void);
void signal_action_remove(void);       // once no tick can come
bool signal_action_is_installed(void); // perhaps by a parent, so this makes no system call

// From now on `take` gets every signal first, and returns whether it was a tick.
typedef bool tick_taker(const siginfo_t *signal, ucontext_t *context);
void signal_action_divert_ticks(tick_taker *take);

// Whether this process keeps the signal for sampling. If not, the program's calls go to libc.
bool signal_action_is_ours(void);

// Whether, besides, the program has a handler for it.
bool signal_action_is_handled(void);

// As sigaction, on what the program believes is installed.
void signal_action_exchange(const struct sigaction *action, struct sigaction *before);

// An ignored signal stays ignored across exec; a handled one does not.
void signal_action_before_exec(void);
void signal_action_after_failed_exec(void);

#endif
