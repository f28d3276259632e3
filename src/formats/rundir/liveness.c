#include "formats/rundir/liveness.h"

#include "base/text.h"
#include "formats/words.h"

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
    // Fields of /proc/PID/stat, numbered as in proc(5).
    FIELD_STATE = 3,
    FIELD_THREADS = 20,
    FIELD_START_TICKS = 22,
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

// Counts from the end of the program's name, which may hold spaces. "" when absent.
static const char *stat_field(const char *line, int number) {
    const char *space = strrchr(line, ')');
    for (int field = FIELD_STATE; space && field <= number; field++)
        space = strchr(space + 1, ' ');
    return space ? space + 1 : "";
}

bool process_id_is_in_use(uint64_t pid) {
    return pid && pid <= INT_MAX && (kill((pid_t)pid, 0) == 0 || errno != ESRCH);
}

bool process_is_alive(const char *host, uint64_t pid, uint64_t seen_unix_ns) {
    if (!is_this_host(host) || !process_id_is_in_use(pid))
        return false;
    char path[32], line[1024];
    snprintf(path, sizeof path, "/proc/%d/stat", (int)pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return true;
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    fclose(file);
    // A process whose main thread has ended also shows as a zombie.
    if (*stat_field(line, FIELD_STATE) == 'Z' &&
        strtol(stat_field(line, FIELD_THREADS), NULL, 10) <= 1)
        return false;
    double boot = seconds_on(CLOCK_REALTIME) - seconds_on(CLOCK_BOOTTIME);
    double ticks = strtod(stat_field(line, FIELD_START_TICKS), NULL);
    return boot + ticks / (double)sysconf(_SC_CLK_TCK) <=
           (double)seen_unix_ns * 1e-9 + CLOCK_SLACK_SECONDS;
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
    char *name = format_text("/proc/%ju/maps", (uintmax_t)pid), *whole_path = realpath(path, NULL);
    FILE *maps = fopen(name, "re");
    bool mapped = maps && whole_path && lists_file(maps, whole_path);
    if (maps)
        fclose(maps);
    free(whole_path);
    free(name);
    return mapped ? (uint64_t)(now * 1e9) : 0;
}
