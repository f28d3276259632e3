// The launcher stands where the program would have stood for the caller, and where the caller would
// have stood for the program. The relay sends each signal on to whom it was meant for.
#ifndef NESTPROF_LAUNCH_PROCESS_RELAY_H
#define NESTPROF_LAUNCH_PROCESS_RELAY_H

#include "launch/process/group_probe.h"

struct relay {
    pid_t caller;          // our parent at the start
    pid_t program;         // set once it has started
    const char *directory; // of the run; borrowed
    struct group_probe probe;
    pid_t waker;        // see relay_stop; 0 before the first stop
    bool program_ended; // so its pid may be another's
};

struct relay relay_start(const char *directory); // every signal must be blocked
void relay_pass_on(struct relay *relay, const siginfo_t *signal);

// Stops as the program has, so that the caller sees it, until either of the two is continued.
void relay_stop(struct relay *relay, int number);

// Call when the program has ended. Passes on what it sent last.
void relay_finish(struct relay *relay);

// Raises a signal as if it were neither blocked nor handled.
void take_default_action(int number);

#endif
