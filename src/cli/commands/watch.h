// `top --watch`: follows a running job.
#ifndef NESTPROF_CLI_COMMANDS_WATCH_H
#define NESTPROF_CLI_COMMANDS_WATCH_H

#include "cli/commands/view_request.h"

// Calls `show` with the profile of each interval in the request, and with the whole run's once it
// has ended. The request must have no profile yet.
void watch_run(const struct arguments *arguments, struct view_request *request,
               void (*show)(const struct view_request *));

#endif
