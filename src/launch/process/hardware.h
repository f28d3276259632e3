// Counts the processor's events in the programs that this process starts from here on.
#ifndef NESTPROF_LAUNCH_PROCESS_HARDWARE_H
#define NESTPROF_LAUNCH_PROCESS_HARDWARE_H

#include "rundir/files/launch_record.h"

struct hardware {
    int counters[HARDWARE_EVENTS]; // descriptors that close on exec; -1 where there is none
    bool user_only;
};

struct hardware hardware_start(bool wanted); // else it counts nothing
void hardware_finish(struct hardware *hardware, struct launch_record *record);

// 0 if the kernel lets this user sample their own programs, or else the errno.
int hardware_sampling_error(void);

#endif
