// A team of this process and its forks, joined by socket pairs.
#ifndef NESTPROF_BASE_TEAM_FORK_H
#define NESTPROF_BASE_TEAM_FORK_H

#include "base/team.h"

// Returns in this process and in up to `most` - 1 copies of it, which end in team_leave. The team
// has no more members than there are cores to run on.
struct team *team_fork(size_t most);

#endif
