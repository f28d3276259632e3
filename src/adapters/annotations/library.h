// Kokkos and NVTX each find a tool by getenv, dlopen and dlsym. hooks.c stands in those calls, and
// asks the two what to answer. No variable is set, so none reaches a child, a container or a host.
#ifndef NESTPROF_ADAPTERS_ANNOTATIONS_LIBRARY_H
#define NESTPROF_ADAPTERS_ANNOTATIONS_LIBRARY_H

#include "runtime/core/dynamic_object.h"

#define KOKKOS_VARIABLE "KOKKOS_TOOLS_LIBS" // from 3.7, which warns of the other
#define KOKKOS_OLD_VARIABLE "KOKKOS_PROFILE_LIBRARY"
#define NVTX_VARIABLE "NVTX_INJECTION64_PATH"
#define NVTX_ENTRY_POINT "InitializeInjectionNvtx2"

enum tool_plan {
    TOOL_LEAVE_ALONE,
    TOOL_JOIN,      // if the library goes on to load the user's tool
    TOOL_OFFER,     // ours, as the variable's value
    TOOL_OFFER_LATE // ours, as the argument of Kokkos::Tools::initialize if that is empty
};

// `variable` is one of the three, and a constant of `object`, which has passed it to getenv.
// `follows_old_variable`: the thread's previous getenv was of KOKKOS_OLD_VARIABLE.
enum tool_plan tool_plan(const struct object *object, const char *variable,
                         bool follows_old_variable);

// What dlsym is to return for `name`. `theirs` is what the tool with that handle has, or NULL.
void *kokkos_callback(const void *tool, const char *name, void *theirs);
void *nvtx_entry_point(void *theirs);

#endif
