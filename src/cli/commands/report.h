#ifndef NESTPROF_CLI_COMMANDS_REPORT_H
#define NESTPROF_CLI_COMMANDS_REPORT_H

#include "model/profile.h"

#include <stdio.h>

// The default report, as `run` ends with it. `path` is what the suggested commands will name.
// Never exits.
void print_report(const struct profile *profile, const char *path, FILE *stream);

#endif
