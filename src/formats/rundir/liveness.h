// Whether the process that wrote a file is still there.
#ifndef NESTPROF_FORMATS_RUNDIR_LIVENESS_H
#define NESTPROF_FORMATS_RUNDIR_LIVENESS_H

#include <stdbool.h>
#include <stdint.h>

bool is_this_host(const char *host);
bool process_id_is_in_use(uint64_t pid); // on this host

// The process was alive at `seen_unix_ns`; one that started later has only inherited its pid.
// False for another host, where there is no telling.
bool process_is_alive(const char *host, uint64_t pid, uint64_t seen_unix_ns);

// The time now on CLOCK_MONOTONIC if a process of this host has that very file mapped, else 0. A
// copy of the file does not count, nor does a process with the same pid in another namespace.
uint64_t moment_of_mapping(uint64_t pid, const char *path);

#endif
