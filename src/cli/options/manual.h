// The man page and the shells' completion, written to standard output from the tables of options.
#ifndef NESTPROF_CLI_OPTIONS_MANUAL_H
#define NESTPROF_CLI_OPTIONS_MANUAL_H

#include "cli/options/command.h"

// `commands` ends with NULL.
void print_man_page(const struct command *const *commands);
void print_bash_completion(const struct command *const *commands);
void print_zsh_completion(const struct command *const *commands);

#endif
