// Where the watcher saw the threads of one process image blocked. It is written from outside the
// process, so it is a file of its own beside the arena, made at the first sight of a wait.
//
// It has the form of an arena: a copy of the image's header, then modules, nodes, files and waits,
// and the records of python.h.
#ifndef NESTPROF_LAYOUT_WAITS_H
#define NESTPROF_LAYOUT_WAITS_H

#include "layout/arena.h"

#include <inttypes.h>
#include <stdio.h>

#define RUN_ENV_NO_WAITS "NESTPROF_NO_WAITS" // "1": start no watcher

#define RUN_WAITS_SUFFIX ".waits"

enum {
    WAITS_NAME_SIZE = 64,
    WAITS_MAX_SIZE = 16 << 20, // bytes; past it, new waits are not recorded
    WAITS_MAX_PATHS = 4096,    // later files are not named
};

static inline void waits_file_name(const struct arena_header *image, char name[WAITS_NAME_SIZE]) {
    snprintf(name, WAITS_NAME_SIZE, "%" PRId32 "-%" PRIu64 "-%" PRIu32 RUN_WAITS_SUFFIX, image->pid,
             image->start_unix_ns, image->pid_namespace);
}

// One thread, blocked at one stack for one cause.
struct arena_wait {
    struct arena_record record;
    arena_ref leaf;               // the innermost frame's node; 0 when no look was possible
    arena_ref thread, timer_path; // as in a tally, and so of the image's own arena
    arena_ref path;               // an ARENA_FILE, or 0
    uint8_t walk;                 // enum arena_walk
    uint8_t cause;                // enum arena_state, from ARENA_FOR_LOCK on
    uint16_t hidden;              // 1 when the kernel refused the look
    uint64_t request;             // bytes; 0 when unknown
    uint64_t samples;             // live
    uint64_t ns; // live: the intervals before those looks; an estimate, for the clocks to scale
};

#endif
