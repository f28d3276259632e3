// What the ranks of `run --with` leave in the run directory: a folder each, with the tool's files
// and a launch record.
#ifndef NESTPROF_LAUNCH_TOOLS_TOOL_FILES_H
#define NESTPROF_LAUNCH_TOOLS_TOOL_FILES_H

#include "launch/process/destination.h"
#include "launch/tools/tool.h"
#include "model/profile.h"

// Makes a rank's folder. Returns its absolute path, which the caller frees, or NULL.
char *tool_files_make_folder(const char *directory, int rank, struct error *error);

size_t tool_files_ended_ranks(const char *directory);

struct tool_harvest {
    struct profile *profile; // NULL when nothing could be read
    struct words kept;       // the tool's files, by their new names
    bool unfinished;         // a rank has not ended, and its folder stays
};

// Moves the files of the ranks that have ended to beside the profile, and reads them. A file that
// cannot be read becomes a warning; `error` says why there is no profile. The caller frees both.
struct tool_harvest tool_files_harvest(enum tool tool, const struct destination *destination,
                                       struct error *error);

#endif
