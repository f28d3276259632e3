// A team of this process and its forks, joined by socket pairs.
#ifndef NESTPROF_PACK_TEAM_FORK_H
#define NESTPROF_PACK_TEAM_FORK_H

#include "base/team.h"

// Returns in this process and in up to `size` - 1 copies of it, which end in team_leave.
struct team *team_fork(uint32_t size);

#endif
