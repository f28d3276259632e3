// Command-line options: declared once, for both parsing and help.
#ifndef NESTPROF_CLI_OPTIONS_OPTIONS_H
#define NESTPROF_CLI_OPTIONS_OPTIONS_H

#include "base/vector.h"

#include <stdbool.h>

struct option {
    const char *name;  // without the dashes
    char letter;       // or 0
    const char *value; // what help calls its value; NULL for a switch
    const char *help;
};

struct option_group {
    const char *title;
    const struct option *options; // ends with a NULL name
};

struct given_option {
    const struct option *option;
    const char *value;      // "" for a switch
    size_t operands_before; // how many operands preceded it
};

// Strings point into argv.
struct arguments {
    const struct command *command;
    VECTOR(struct given_option) options; // in the order given
    VECTOR(const char *) operands;       // followed by a NULL
};

// Everything here exits with status 2 and a message on bad usage. Parsing also answers --help.
struct arguments arguments_parse(const struct command *command, int count, char **words);
void arguments_free(struct arguments *arguments);

// The last value given, or NULL.
const char *option_value(const struct arguments *arguments, const char *name);
// For an option that may repeat: start *position at 0, and call until NULL.
const char *option_next(const struct arguments *arguments, const char *name, size_t *position);
bool option_given(const struct arguments *arguments, const char *name);
long option_integer(const struct arguments *arguments, const char *name, long least, long most,
                    long fallback);
// "5" and "5%" both give 0.05.
double option_percent(const struct arguments *arguments, const char *name, double fallback);
double option_seconds(const struct arguments *arguments, const char *name, double fallback);
// The index of the value among `choices`, which ends with NULL.
int option_choice(const struct arguments *arguments, const char *name, const char *const *choices,
                  int fallback);

#endif
