// What only the launcher knows of a run. It writes this file before the run, and again after it.
// The file is a list of keys and values, each ended by a NUL.
#ifndef NESTPROF_RUNDIR_FILES_LAUNCH_RECORD_H
#define NESTPROF_RUNDIR_FILES_LAUNCH_RECORD_H

#include "base/error.h"
#include "base/vector.h"

#include <stdint.h>

#define LAUNCH_RECORD_NAME "launch"

enum hardware_event {
    HARDWARE_CYCLES,
    HARDWARE_INSTRUCTIONS,
    HARDWARE_BRANCHES,
    HARDWARE_BRANCH_MISSES,
    HARDWARE_CACHE_MISSES,
    HARDWARE_EVENTS
};

struct launch_fact {
    char *key, *value; // as in the profile
};

// Owns its text. Zero is the record of a run that had no launcher.
struct launch_record {
    char *run_id, *host;
    uint64_t launcher_pid, pid_namespace; // see layout/process_identity.h
    uint64_t start_unix_ns;
    VECTOR(struct launch_fact) facts;

    // The rest is known once the program has ended.
    uint64_t program_pid; // 0 until then
    uint64_t wait_status;
    uint64_t wall_ns, cpu_ns;
    uint64_t delay_ns;    // from the start, in which nothing is sampled
    uint64_t peak_memory; // bytes
    uint64_t context_switches, page_faults;
    uint64_t hardware[HARDWARE_EVENTS]; // 0 when not counted
    uint64_t user_only;                 // 1 when those leave out the kernel
    uint64_t job_size;                  // in a rank's own record; 0 when unknown
};

void launch_record_add_fact(struct launch_record *record, const char *key, const char *value);
bool launch_record_write(const struct launch_record *record, const char *directory,
                         struct error *error);
// A missing file is no failure. Both leave the record zero.
bool launch_record_read(struct launch_record *record, const char *directory, struct error *error);
void launch_record_free(struct launch_record *record);

#endif
