// What the commands that show source code have in common.
#ifndef NESTPROF_CLI_COMMANDS_SOURCE_REQUEST_H
#define NESTPROF_CLI_COMMANDS_SOURCE_REQUEST_H

#include "analysis/listings/line_text.h"
#include "cli/options/options.h"

extern const struct option_group source_text_options;

// Exits with a message on bad usage. The caller frees the vector of folders.
struct source_options read_source_options(const struct arguments *arguments);

#endif
