// `run --with`: records with another profiler. Every rank runs the tool under a launcher of its
// own. Rank 0's makes the profile, unless `run` is outside mpirun and does so itself.
#ifndef NESTPROF_LAUNCH_TOOLS_TOOL_RUN_H
#define NESTPROF_LAUNCH_TOOLS_TOOL_RUN_H

#include "cli/options/options.h"

int tool_run(const struct arguments *arguments); // returns the exit status

#endif
