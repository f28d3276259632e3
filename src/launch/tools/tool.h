// The profilers that `run --with` drives: whether they can run here, and how they are started.
#ifndef NESTPROF_LAUNCH_TOOLS_TOOL_H
#define NESTPROF_LAUNCH_TOOLS_TOOL_H

#include "base/error.h"
#include "base/vector.h"

// How the names of a tool's files start, in the folder that it is given.
#define TOOL_DATA "data"
#define TOOL_LOG "log"

enum tool {
    TOOL_CALLGRIND,
    TOOL_MEMCHECK,
    TOOL_GPERFTOOLS,
    TOOL_PERF,
    TOOL_NONE,
};

extern const char *const tool_names[]; // NULL for TOOL_NONE

// A command line that owns its words. A NULL follows the last.
struct words {
    VECTOR(char *) list;
};

void words_add(struct words *words, const char *word);
void words_take(struct words *words, char *word);
void words_free(struct words *words);

const char *tool_suffix(enum tool tool); // of a file that is kept

// Fails with the remedy when the tool is missing or forbidden, or cannot measure `program`.
bool tool_check(enum tool tool, const char *program, struct error *error);

// The command that runs `command` under the tool, which writes into the absolute `folder`.
// May change this process's environment.
struct words tool_command(enum tool tool, long rate, const struct words *options,
                          const char *const *command, const char *folder);

#endif
