// The team for a command that a launcher such as mpirun has started several times.
#ifndef NESTPROF_CLI_JOB_TEAM_H
#define NESTPROF_CLI_JOB_TEAM_H

#include "base/team.h"

enum job_role {
    ROLE_ALONE,  // there is no job, or MPI cannot be used and this is its first process
    ROLE_MEMBER, // of the team
    ROLE_IDLE,   // MPI cannot be used, and another process does the work
};

// Sets *team for a member. Says why, once, if there is a job and no team.
enum job_role join_job_team(struct team **team);

#endif
