#ifndef NESTPROF_CLI_COMMANDS_REPORT_H
#define NESTPROF_CLI_COMMANDS_REPORT_H

#include "model/profile.h"

// The default report, as `run` ends with it on standard error. `path` is what the suggested
// commands will name. Never exits.
void print_report(const struct profile *profile, const char *path);

#endif
