#include "rundir/files/liveness.h"

#include "base/text.h"
#include "base/words.h"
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
#include <time.h>
#include <unistd.h>

enum {
    CLOCK_SLACK_SECONDS = 5, // the date may have been adjusted during the run
};

bool is_this_host(const char *host) {
    struct utsname system;
    return uname(&system) == 0 && !strcmp(system.nodename, host);
}

static double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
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

static FILE *open_process_file(uint64_t pid, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%ju/%s", (uintmax_t)pid, name);
    return fopen(path, "re");
}

// The last on the line of its ids, which has one for each namespace down to its own. 0 if unknown.
static uint32_t innermost_pid(uint32_t local_pid) {
    FILE *status = open_process_file(local_pid, "status");
    if (!status)
        return 0;
    char *line = NULL;
    size_t capacity = 0;
    uint32_t pid = 0;
    while (!pid && getline(&line, &capacity, status) > 0)
        if (text_starts_with(line, "NSpid:\t"))
            pid = (uint32_t)strtoul(strrchr(line, '\t'), NULL, 10);
    free(line);
    fclose(status);
    return pid;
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
    FILE *file = open_process_file(local_pid, "stat");
    if (!file)
        return true;
    char line[1024];
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    fclose(file);
    // A process whose main thread has ended also shows as a zombie.
    if (*process_field(line, PROCESS_STATE) == 'Z' &&
        strtol(process_field(line, PROCESS_THREADS), NULL, 10) <= 1)
        return false;
    double boot = seconds_on(CLOCK_REALTIME) - seconds_on(CLOCK_BOOTTIME);
    double ticks = strtod(process_field(line, PROCESS_START_TICKS), NULL);
    return boot + ticks / (double)sysconf(_SC_CLK_TCK) <=
           (double)seen_unix_ns * 1e-9 + CLOCK_SLACK_SECONDS;
}

uint32_t find_living_process(struct containers *containers, uint32_t pid_namespace, uint64_t pid,
                             uint64_t seen_unix_ns) {
    uint32_t local_pid = local_pid_of(containers, pid_namespace, pid);
    return local_pid && has_lived_since(local_pid, seen_unix_ns) ? local_pid : 0;
}

static bool lists_file(FILE *maps, const char *path) {
    char *ending = format_text(" %s\n", path), *line = NULL;
    size_t capacity = 0;
    bool found = false;
    while (!found && getline(&line, &capacity, maps) > 0)
        found = ends_with(line, ending);
    free(line);
    free(ending);
    return found;
}

uint64_t moment_of_mapping(uint64_t pid, const char *path) {
    // Read first, so that a process that is found was there at this time.
    double now = seconds_on(CLOCK_MONOTONIC);
    char *whole_path = realpath(path, NULL);
    FILE *maps = open_process_file(pid, "maps");
    bool mapped = maps && whole_path && lists_file(maps, whole_path);
    if (maps)
        fclose(maps);
    free(whole_path);
    return mapped ? (uint64_t)(now * 1e9) : 0;
}
