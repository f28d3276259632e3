// Kokkos and NVTX each find a tool by getenv, dlopen and dlsym. hooks.c stands in those calls, and
// asks the two what to answer. No variable is set, so none reaches a child, a container or a host.
#ifndef NESTPROF_ADAPTERS_ANNOTATIONS_LIBRARY_H
#define NESTPROF_ADAPTERS_ANNOTATIONS_LIBRARY_H

#include "runtime/core/dynamic_object.h"

enum tool_plan {
    TOOL_LEAVE_ALONE,
    TOOL_JOIN, // if the library goes on to load the user's tool
    TOOL_OFFER // ours, as the variable's value
};

// `variable` is a constant of `object`, which has passed it to getenv.
enum tool_plan kokkos_plan(const struct object *object, const char *variable);

// What dlsym is to return for `name`. `theirs` is what the tool with that handle has, or NULL.
void *kokkos_callback(const void *tool, const char *name, void *theirs);
void *nvtx_entry_point(void *theirs);

#endif
