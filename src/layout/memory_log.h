// How much memory one family of processes held over time, and what limited it. A meter writes it
// from outside, as HOST-PID-START.memory. Each rank may have its own, which readers add up.
#ifndef NESTPROF_LAYOUT_MEMORY_LOG_H
#define NESTPROF_LAYOUT_MEMORY_LOG_H

#include <stddef.h>
#include <stdint.h>

#define RUN_MEMORY_SUFFIX ".memory"
#define MEMORY_LOG_MAGIC UINT64_C(0x314d454d5453454e) // "NESTMEM1"
#define MEMORY_LOG_HEARTBEAT_NS UINT64_C(20000000000) // it is saved at least this often

enum {
    MEMORY_LOG_UNIT = 4096, // bytes
    MEMORY_LOG_BINS = 184,
    MEMORY_LOG_MARKS = 64,
    MEMORY_LOG_CLIMBERS = 32,
    MEMORY_LOG_FIRST_SHIFT = 22,
};

// Resident memory, in MEMORY_LOG_UNIT. That of files and shared segments is "mapped".
struct memory_level {
    uint32_t anonymous;      // with what forks share counted once
    uint32_t mapped_share;   // each page divided by the processes that map it, in any family
    uint32_t largest_mapped; // in one process
    uint32_t doubt;          // by how much the first two may fall short
};

// The most that one process has had resident, as the kernel tells it.
struct memory_mark {
    int32_t pid;         // 0 past the last of a list
    uint32_t high_water; // in MEMORY_LOG_UNIT
};

// The look after which processes that were still growing ended. Their arenas tell how far they got.
struct memory_summit {
    uint64_t unix_ns;
    struct memory_level level;
    struct memory_mark climbers[MEMORY_LOG_CLIMBERS]; // at that look
};

// Bytes, and 0 where there is none.
struct memory_limits {
    uint64_t host, slurm;
    uint64_t cgroup, cgroup_id; // the second tells groups of one host apart
    uint64_t address_space;     // of each process
};

// One page, written at once, so that a kill cannot tear it. The file ends after the last bin in
// use, and is empty until the first look.
struct memory_log {
    uint64_t magic;
    char run_id[64], host[72]; // NUL-terminated
    int32_t root; // the family is this process, unless it is the launcher, and all below
    uint32_t pid_namespace;
    uint64_t start_unix_ns, latest_unix_ns; // the second is of the latest look
    struct memory_limits limits;
    uint64_t address_peak; // bytes, in one process
    uint32_t oom_kills;    // that the kernel counted just before a process of the family was gone
    uint32_t ended;        // 1 once the meter has; else `latest` may hold until the next heartbeat
    uint32_t shift;        // a bin covers the dates that are equal when shifted right by this
    uint32_t bin_count;
    struct memory_summit summit;                // the highest
    struct memory_mark marks[MEMORY_LOG_MARKS]; // of the largest, which a kill would silence
    struct memory_level latest;
    struct memory_level bins[MEMORY_LOG_BINS]; // the highest in each
};

_Static_assert(sizeof(struct memory_log) <= 4096, "a log is one page");

static inline size_t memory_log_size(const struct memory_log *log) {
    return offsetof(struct memory_log, bins) + log->bin_count * sizeof *log->bins;
}

static inline uint64_t memory_log_bin(const struct memory_log *log, uint64_t unix_ns) {
    return (unix_ns >> log->shift) - (log->start_unix_ns >> log->shift);
}

static inline uint64_t memory_level_total(struct memory_level level) {
    return (uint64_t)level.anonymous +
           (level.mapped_share > level.largest_mapped ? level.mapped_share : level.largest_mapped);
}

#endif
