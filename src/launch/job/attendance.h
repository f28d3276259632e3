// Which ranks of a job have come to a run directory: a folder in it, named after the job, with an
// empty file for each rank. A rank signs a list once, so its next run gets another
// directory.
#ifndef NESTPROF_LAUNCH_JOB_ATTENDANCE_H
#define NESTPROF_LAUNCH_JOB_ATTENDANCE_H

#include "layout/job_environment.h"

void attendance_open(const char *directory, const struct job_place *place);
bool attendance_awaits(const char *directory,
                       const struct job_place *place); // is open, without this rank
bool attendance_sign(const char *directory, const struct job_place *place);
size_t attendance_count(const char *directory, const struct job_place *place);
void attendance_remove(const char *directory, const struct job_place *place);

#endif
