// Tells a signal sent to the launcher alone from one sent to its whole process group or job, which
// the program has already received. The kernel describes both alike, so an idle process in the
// group is asked whether it got the signal too.
#ifndef NESTPROF_LAUNCH_PROCESS_GROUP_PROBE_H
#define NESTPROF_LAUNCH_PROCESS_GROUP_PROBE_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct group_probe {
    pid_t pid; // 0 when there is none: then only the terminal's signals are recognised
    int socket;
    uint64_t doubtful_until[NSIG]; // ns of CLOCK_MONOTONIC
};

struct group_probe group_probe_start(void); // every signal must be blocked
bool group_probe_saw(struct group_probe *probe, const siginfo_t *signal);

// Signals of one number merge while they wait, so in a burst the probe may count fewer than we
// do. False when one that it did not see was surely not sent to the group.
bool group_probe_may_have_missed(const struct group_probe *probe, int number);

void group_probe_stop(struct group_probe *probe);

#endif
