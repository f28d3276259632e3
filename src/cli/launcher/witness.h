// Tells a signal sent to the launcher alone from one sent to its whole process group or job, which
// the program has already received. The kernel describes both alike, so an idle process in the
// group is asked whether it got the signal too.
#ifndef NESTPROF_CLI_LAUNCHER_WITNESS_H
#define NESTPROF_CLI_LAUNCHER_WITNESS_H

#include <signal.h>
#include <stdbool.h>
#include <time.h>

struct witness {
    pid_t pid; // 0 when there is none: then only the terminal's signals are recognised
    int socket;
    time_t doubtful_until[NSIG]; // seconds of CLOCK_MONOTONIC
};

struct witness witness_start(void); // every signal must be blocked
bool witness_saw(struct witness *witness, const siginfo_t *signal);

// Signals of one number merge while they wait, so in a burst the witness may count fewer than we
// do. False when one that it did not see was surely not sent to the group.
bool witness_may_have_missed(const struct witness *witness, int number);

void witness_stop(struct witness *witness);

#endif
