// What tells apart the processes of a host, where each container numbers its own from 1. The
// runtime and the readers both go by this. Signal safe; may change errno.
#ifndef NESTPROF_LAYOUT_PROCESS_IDENTITY_H
#define NESTPROF_LAYOUT_PROCESS_IDENTITY_H

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

// A PID namespace goes by its inode, which a later one may get again.
#define PID_NAMESPACE_UNRECORDED UINT32_C(0)       // by release 1.0: taken to be the reader's
#define PID_NAMESPACE_UNKNOWN UINT32_C(1)          // the process had no /proc
#define PID_NAMESPACE_INITIAL UINT32_C(0xeffffffc) // from which every process can be seen

// `link` is /proc/PID/ns/pid.
static inline uint32_t pid_namespace_at(const char *link) {
    struct stat status;
    return stat(link, &status) == 0 ? (uint32_t)status.st_ino : PID_NAMESPACE_UNKNOWN;
}

static inline uint32_t own_pid_namespace(void) {
    return pid_namespace_at("/proc/self/ns/pid");
}

// Fields of /proc/PID/stat, numbered as in proc(5).
enum process_field {
    PROCESS_STATE = 3,
    PROCESS_PARENT = 4,
    PROCESS_TERMINAL = 7,
    PROCESS_THREADS = 20,
    PROCESS_START_TICKS = 22,
};

// Counts from the end of the program's name, which may hold spaces. "" when absent.
static inline const char *process_field(const char *line, enum process_field wanted) {
    const char *space = strrchr(line, ')');
    for (unsigned field = PROCESS_STATE; space && field <= wanted; field++)
        space = strchr(space + 1, ' ');
    return space ? space + 1 : "";
}

#endif
