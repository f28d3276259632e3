// This process's place in an MPI job: first as the environment tells it, then as MPI does.
#ifndef NESTPROF_RUNTIME_CORE_JOB_H
#define NESTPROF_RUNTIME_CORE_JOB_H

#include "layout/arena.h"

#include <stdbool.h>

// Looks at the environment and the executable, once, before the first arena. Not signal safe.
void job_start(void);
// Whether this process is a launcher or one of its daemons, which must get no signal of ours.
bool job_in_launcher(void);
// Fills in a new arena's header. A forked child stays in its parent's rank. Signal safe.
void job_describe(struct arena_header *header);
// Records what MPI says. Takes the lock.
void job_set_place(int rank, int size);

// Outside a job, the host's cores matter only to a program with threads. Needs the lock.
void job_record_cores(void);

#endif
