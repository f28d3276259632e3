// Tells a signal sent to the launcher alone from one sent to its whole process group or job, which
// the program has already received. The kernel describes both alike, so an idle process in the
// group is asked whether it got the signal too.
#ifndef NESTPROF_CLI_LAUNCHER_WITNESS_H
#define NESTPROF_CLI_LAUNCHER_WITNESS_H

#include <signal.h>
#include <stdbool.h>

struct witness {
    pid_t pid; // 0 when there is none: then only the terminal's signals are recognised
    int socket;
};

struct witness witness_start(void); // every signal must be blocked
bool witness_saw(struct witness *witness, const siginfo_t *signal);
void witness_stop(struct witness *witness);

#endif
