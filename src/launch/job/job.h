// `mpirun nestprof run`: every rank runs a launcher, and they meet only in the filesystem. Any rank
// may be late or never come, so every wait here has a limit.
#ifndef NESTPROF_LAUNCH_JOB_JOB_H
#define NESTPROF_LAUNCH_JOB_JOB_H

#include "launch/process/child.h"
#include "launch/process/destination.h"
#include "layout/job_environment.h"

// Whether this process is one of several ranks. Ranks share a key only if they share `output`,
// which is NULL for the default.
bool job_has_peers(struct job_place *place, const char *output);

// As destination_claim for the first rank to come. The others get the same destination, and the
// first one's run id and start in their `record`.
bool job_join(struct destination *destination, const struct job_place *place, const char *output,
              const char *program, struct launch_record *record, struct error *error);

// Called by rank 0 after its program. True once every rank that came has ended.
bool job_await_ranks(const struct job_place *place, const char *directory,
                     const struct child_outcome *outcome);

// The same for ranks under another profiler, of which `count_ended` tells. True if all have ended.
bool job_await_tools(const struct job_place *place, const char *directory,
                     const struct child_outcome *outcome, size_t (*count_ended)(const char *));

// Says what other ranks probably have to say too, once on each host.
void job_say_once(const struct job_place *place, const char *message);

#endif
