// Finds the program that a command names, and checks that a library can be preloaded into it.
#ifndef NESTPROF_LAUNCH_PROCESS_PROGRAM_H
#define NESTPROF_LAUNCH_PROCESS_PROGRAM_H

#include "base/error.h"

enum {
    EXIT_REFUSED = 2,          // it could run, but not be recorded
    EXIT_NOT_EXECUTABLE = 126, // these two as in a shell
    EXIT_NOT_FOUND = 127
};

// Searches as execvp does. Returns 0 and a path with a slash, which the caller frees, or an errno.
int program_find(const char *name, char **path);
int program_find_in(const char *folders, const char *name, char **path); // in place of $PATH

// Whether the program, or the interpreter of a script, runs only without `library`. If so, `error`
// says why.
bool program_is_unfit(const char *path, const char *library, struct error *error);

// Fails when either is static, privileged or for another architecture, and so would ignore it.
bool program_check(const char *path, const char *library, struct error *error);

// Words an errno of program_find or exec, and returns the exit status for it.
int program_failure(const char *name, int cause, struct error *error);

#endif
