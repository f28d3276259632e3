// Keeps children in the run, whatever environment the program gives them.
#ifndef NESTPROF_RUNTIME_CORE_ENVIRONMENT_H
#define NESTPROF_RUNTIME_CORE_ENVIRONMENT_H

#include "preflight/fitness.h"

#include <stdbool.h>
#include <stddef.h>

// A variable's value, or NULL. `variables` may be NULL, here and below.
const char *environment_find(char *const *variables, const char *name);

// Copies what children will need from this process's environment. Call once, at the start.
void environment_remember(void);

// The rest is signal safe and may run in a child of vfork.

// The value that one of our variables had at the start, or "". It is never freed.
const char *environment_remembered(const char *name);

// Its library is NULL when ours was not preloaded.
const struct preflight *environment_preflight(void);

// Whether a child with these variables would be recorded, in this run or in another.
bool environment_is_complete(char *const *variables);

// The bytes that environment_complete needs for these variables, or environment_without_ours.
size_t environment_space(char *const *variables, bool without_ours);

// Builds in `space`, which is aligned for pointers, a list with what `variables` lacks.
// `extra` is NULL, or a NAME=VALUE that replaces any other of its name. Strings are borrowed.
char **environment_complete(char *const *variables, char *extra, void *space);

// The same for a list that preloads the user's libraries, but none of ours.
char **environment_without_ours(char *const *variables, void *space);

#endif
