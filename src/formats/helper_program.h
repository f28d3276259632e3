// Reads a file through the program that knows its format, and prints it as text that we read.
#ifndef NESTPROF_FORMATS_HELPER_PROGRAM_H
#define NESTPROF_FORMATS_HELPER_PROGRAM_H

#include "formats/reader.h"

#include <stdio.h>

#define HELPER_INPUT "/proc/self/fd/0" // the program's name for the file

struct helper_program {
    char *const *words;          // the command, which ends in NULL
    const char *name;            // of the command, in messages: "perf script"
    const char *package;         // on Debian
    const struct reader *reader; // of the program's output
    FILE *stand_in;              // a plain file that it reads instead of the input; or NULL
};

// As a reader's `read`.
bool read_through_helper(const struct helper_program *helper, struct input *input,
                         struct profile *profile, struct error *error);

#endif
