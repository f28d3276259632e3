#include "rundir/files/liveness.h"

#include "base/clock.h"
#include "base/process_file.h"
#include "layout/process_identity.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
    CLOCK_SLACK_SECONDS = 5, // the date may have been adjusted during the run
};

bool is_this_host(const char *host) {
    struct utsname system;
    return uname(&system) == 0 && !strcmp(system.nodename, host);
}

bool process_id_is_in_use(uint64_t pid) {
    return pid && pid <= INT_MAX && (kill((pid_t)pid, 0) == 0 || errno != ESRCH);
}

static uint32_t reader_namespace(void) {
    static uint32_t own;
    return own ? own : (own = own_pid_namespace());
}

bool is_own_pid_namespace(uint32_t pid_namespace) {
    return pid_namespace == PID_NAMESPACE_UNRECORDED ||
           (pid_namespace != PID_NAMESPACE_UNKNOWN && pid_namespace == reader_namespace());
}

// The last on the line of its ids, which has one for each namespace down to its own. 0 if unknown.
static uint32_t innermost_pid(uint32_t local_pid) {
    AUTO(buffer_free) struct buffer status = process_file(local_pid, "status");
    char *line = strstr(status.data, "\nNSpid:\t");
    if (line)
        *strchrnul(line + 1, '\n') = '\0';
    return line ? (uint32_t)strtoul(strrchr(line, '\t'), NULL, 10) : 0;
}

static void note_process(struct containers *containers, uint32_t local_pid) {
    char link[64];
    snprintf(link, sizeof link, "/proc/%u/ns/pid", local_pid);
    uint32_t pid_namespace = pid_namespace_at(link);
    if (pid_namespace == PID_NAMESPACE_UNKNOWN || is_own_pid_namespace(pid_namespace))
        return;
    id_map_intern(&containers->namespaces, pid_namespace, 0);
    id_map_intern(&containers->local_pids, id_pair(pid_namespace, innermost_pid(local_pid)),
                  local_pid);
}

static void list_containers(struct containers *containers) {
    DIR *listing = containers->listed ? NULL : opendir("/proc");
    containers->listed = true;
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (isdigit((unsigned char)*entry->d_name))
            note_process(containers, (uint32_t)strtoul(entry->d_name, NULL, 10));
    closedir(listing);
}

void containers_free(struct containers *containers) {
    id_map_free(&containers->namespaces);
    id_map_free(&containers->local_pids);
}

bool can_see_into(struct containers *containers, uint32_t pid_namespace) {
    if (pid_namespace == PID_NAMESPACE_UNKNOWN)
        return false;
    if (is_own_pid_namespace(pid_namespace) || is_own_pid_namespace(PID_NAMESPACE_INITIAL))
        return true;
    list_containers(containers);
    return id_map_find(&containers->namespaces, pid_namespace) != NO_ID;
}

static uint32_t local_pid_of(struct containers *containers, uint32_t pid_namespace, uint64_t pid) {
    if (is_own_pid_namespace(pid_namespace))
        return process_id_is_in_use(pid) ? (uint32_t)pid : 0;
    list_containers(containers);
    uint32_t found = id_map_find(&containers->local_pids, id_pair(pid_namespace, (uint32_t)pid));
    return found == NO_ID ? 0 : found;
}

static bool has_lived_since(uint32_t local_pid, uint64_t seen_unix_ns) {
    AUTO(buffer_free) struct buffer line = process_file(local_pid, "stat");
    // A process whose main thread has ended also shows as a zombie.
    bool ended = *process_field(line.data, PROCESS_STATE) == 'Z' &&
                 strtol(process_field(line.data, PROCESS_THREADS), NULL, 10) <= 1;
    double ticks = strtod(process_field(line.data, PROCESS_START_TICKS), NULL);
    double boot = 1e-9 * ((double)clock_ns(CLOCK_REALTIME) - (double)clock_ns(CLOCK_BOOTTIME));
    bool unknown = !line.size;
    return unknown || (!ended && boot + ticks / (double)sysconf(_SC_CLK_TCK) <=
                                     (double)seen_unix_ns * 1e-9 + CLOCK_SLACK_SECONDS);
}

uint32_t find_living_process(struct containers *containers, uint32_t pid_namespace, uint64_t pid,
                             uint64_t seen_unix_ns) {
    uint32_t local_pid = local_pid_of(containers, pid_namespace, pid);
    return local_pid && has_lived_since(local_pid, seen_unix_ns) ? local_pid : 0;
}

uint64_t moment_of_mapping(uint64_t pid, const char *path) {
    // Read first, so that a process that is found was there at this time.
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    char whole_path[PATH_MAX];
    if (!realpath(path, whole_path))
        return 0;
    AUTO(buffer_free) struct buffer maps = process_file(pid, "maps");
    AUTO_FREE char *ending = format_text(" %s\n", whole_path);
    bool mapped = strstr(maps.data, ending);
    return mapped ? now : 0;
}
