// The resident memory of all of a run's processes at one moment, with shared pages counted once.
// It is kept in notes. A rank's own is `peak_memory` in struct rank. Bytes, and NAN when unknown.
#ifndef NESTPROF_MODEL_JOB_MEMORY_H
#define NESTPROF_MODEL_JOB_MEMORY_H

#include "model/profile.h"

// Files hold the numbers of these two, so only append.
enum memory_limit {
    LIMIT_UNKNOWN,
    LIMIT_OF_HOST,   // all the memory that it has
    LIMIT_OF_CGROUP, // which also counts the kernel's memory, and any other process in the group
    LIMIT_OF_SLURM,  // what the job asked for, which a site need not enforce
    LIMIT_KINDS
};

enum memory_kill {
    KILL_NOT_SEEN,
    KILL_NEAR_LIMIT, // a process was killed outright while the job held over 90% of its limit
    KILL_FOR_MEMORY, // the kernel counted a kill for want of memory as a process of the job died
    KILL_KINDS
};

struct host_memory {
    text_id host;
    double peak;
    double moment; // seconds since the run began
    double limit;
    enum memory_limit limit_kind;
    enum memory_kill kill;
    bool at_least; // the true peak may be over a tenth higher
    double ranks;
    // `ulimit -v` bounds the address space of each process, resident or not.
    double address_limit, address_peak;
};

struct job_memory {
    double peak, moment; // over all hosts at once, so it may be less than the sum of theirs
    bool at_least;
    size_t hosts;
    struct host_memory fullest;  // the host with the highest peak: what a request must cover
    struct host_memory tightest; // the one with a kill, or else the one nearest to its limit
};

// All unknown for a file that has no such record, and for several runs merged.
struct job_memory job_memory_of(const struct profile *profile);
// Each host's, in the order of their first ranks: `hosts` of them. The caller frees the array.
struct host_memory *job_memory_hosts(const struct profile *profile, size_t *count);

// For a reader, once the ranks are there. Of `job` it takes peak, moment and at_least.
void job_memory_note(struct profile *profile, const struct job_memory *job);
void job_memory_note_host(struct profile *profile, const struct host_memory *host);

// For a sum that has just gained a run. Even one without a record makes the job's memory unknown.
void job_memory_note_sum(struct profile *sum);

const char *memory_limit_words(enum memory_limit kind); // such as "the cgroup's limit"

#endif
