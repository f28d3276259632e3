// The team for a command that a launcher such as mpirun has started several times.
#ifndef NESTPROF_PACK_JOB_TEAM_H
#define NESTPROF_PACK_JOB_TEAM_H

#include "base/team.h"

enum job_role {
    ROLE_ALONE,  // there is no job, or MPI cannot be used and this process came first
    ROLE_MEMBER, // of the team
    ROLE_IDLE,   // MPI cannot be used, and another process does the work
};

struct job_part {
    enum job_role role;
    struct team *team; // a member's
    char *mark;        // keeps other processes from the work until job_part_end; may be NULL
};

// For the task of packing `directory` into `output`. Says why, once for each task, if there is a
// job and no team.
struct job_part join_job_team(const char *directory, const char *output);
void job_part_end(struct job_part *part);

#endif
