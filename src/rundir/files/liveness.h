// Whether the process that wrote a file is still there.
#ifndef NESTPROF_RUNDIR_FILES_LIVENESS_H
#define NESTPROF_RUNDIR_FILES_LIVENESS_H

#include "base/id_map.h"

#include <stdbool.h>
#include <stdint.h>

bool is_this_host(const char *host);
bool is_own_pid_namespace(uint32_t pid_namespace); // of this host
bool process_id_is_in_use(uint64_t pid);           // in our own namespace

// This host's processes in PID namespaces other than ours, as far as we can see them. Starts as
// zero, and is filled at the first need.
struct containers {
    bool listed;
    struct id_map namespaces;
    struct id_map local_pids; // by namespace and pid
};

void containers_free(struct containers *containers);

// Whether a process of this host that is not found has surely ended. A container cannot see into
// the one beside it, nor tell it from one that is gone.
bool can_see_into(struct containers *containers, uint32_t pid_namespace);

// The number under /proc of a living process of this host, or 0. It was alive at `seen_unix_ns`:
// one that started later has only inherited its pid.
uint32_t find_living_process(struct containers *containers, uint32_t pid_namespace, uint64_t pid,
                             uint64_t seen_unix_ns);

// The time now on CLOCK_MONOTONIC if the process with this number under /proc has that very file
// mapped, else 0. A copy of the file does not count.
uint64_t moment_of_mapping(uint64_t pid, const char *path);

#endif
