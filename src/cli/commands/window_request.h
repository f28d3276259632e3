// The options --from and --until. These exit with a message on bad usage.
#ifndef NESTPROF_CLI_COMMANDS_WINDOW_REQUEST_H
#define NESTPROF_CLI_COMMANDS_WINDOW_REQUEST_H

#include "cli/options/command.h"
#include "model/profile.h"

// Whether either is given. It checks all that needs no profile.
bool window_is_asked_for(const struct arguments *arguments);

// `source` names the profile in messages.
void window_apply(const struct arguments *arguments, struct profile *profile, const char *source);

#endif
