// The options of `run`, and how they reach the runtime and the launch record.
#ifndef NESTPROF_LAUNCH_SETTINGS_H
#define NESTPROF_LAUNCH_SETTINGS_H

#include "cli/options/options.h"
#include "rundir/files/launch_record.h"

extern const struct option_group run_options;

// Both exit on bad usage, so call them before making any file.
void settings_export(const struct arguments *arguments); // into this process's environment
struct launch_record settings_describe(const struct arguments *arguments);

// Tells the programs started from here on where to record.
void settings_export_run(const struct launch_record *record, const char *directory);

#endif
