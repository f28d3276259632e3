// Reads the kernel's text about memory. Sizes are in bytes.
#ifndef NESTPROF_WATCHER_METER_KERNEL_TEXT_H
#define NESTPROF_WATCHER_METER_KERNEL_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

// The number on the line that starts with `key` and a blank, scaled if "kB" follows.
bool keyed_number(const char *text, const char *key, uint64_t *number);

// From /proc/PID/status, which costs the same for any size of process.
struct residence {
    uint64_t anonymous, mapped; // the second is of files and shared segments
    uint64_t high_water, address_peak;
    pid_t parent;
    bool runs;
};

bool residence_parse(const char *status, struct residence *residence); // false if it has no memory

// From /proc/PID/smaps_rollup, for which the kernel visits every page.
struct sharing {
    uint64_t anonymous, mapped;
    uint64_t anonymous_share, mapped_share;
};

bool sharing_parse(const char *rollup, struct sharing *sharing);

// From /proc/PID/stat.
struct lineage {
    bool forked; // and has not called exec since
    uint64_t faults;
};

struct lineage lineage_parse(const char *stat);

// The folder of a process's memory cgroup, from its `cgroup` and `mountinfo`.
struct cgroup_place {
    char *folder;      // the caller frees it; NULL when there is none
    size_t mount_size; // of the part that is the mount point
    bool is_v1;
};

struct cgroup_place cgroup_place_parse(const char *cgroups, const char *mounts);

#endif
