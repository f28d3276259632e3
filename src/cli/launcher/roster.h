// Which ranks of a job have come to a run directory: a folder in it, named after the job, with an
// empty file for each rank. A rank signs a roster once, so its next run gets another directory.
#ifndef NESTPROF_CLI_LAUNCHER_ROSTER_H
#define NESTPROF_CLI_LAUNCHER_ROSTER_H

#include "layout/job_environment.h"

void roster_open(const char *directory, const struct job_place *place);
bool roster_awaits(const char *directory,
                   const struct job_place *place); // is open, without this rank
bool roster_sign(const char *directory, const struct job_place *place);
size_t roster_count(const char *directory, const struct job_place *place);
void roster_remove(const char *directory, const struct job_place *place);

#endif
