// Opens profiles of any format that we read.
#ifndef NESTPROF_PACK_OPEN_H
#define NESTPROF_PACK_OPEN_H

#include "formats/input.h"
#include "model/profile.h"

// Each of the one or more paths is a file, a run directory, or "-" for standard input. FILE.d is
// read in place of FILE when it is newer or FILE is absent, with a warning that says so, and
// FILE in place of a FILE.d that is gone. Several
// profiles are added up, or with `as_ranks` each becomes one rank.
// The result is valid, and the caller frees it. An error names the file.
struct profile *profiles_open(const char *const *paths, size_t count,
                              const struct read_options *options, struct error *error);

// Whether `path` stands for a run that may still be recording.
bool run_is_going(const char *path);

#endif
