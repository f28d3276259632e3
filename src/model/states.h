// What the kernel did with a thread's time. In the metric `wall` of a recorded run, user time lies
// on the sampled path, and every other second on a leaf of KIND_STATE below it. What a state means
// for the program (a futex inside an OpenMP runtime, a nap between polls) is the analysis's to say.
#ifndef NESTPROF_MODEL_STATES_H
#define NESTPROF_MODEL_STATES_H

#include "model/profile.h"

// Files store the names, not these numbers.
enum state {
    STATE_NONE, // user time, or no state at all
    STATE_SYSTEM,
    STATE_PAGE_FAULTS,
    STATE_FILE_SYSTEM, // system time in a call on a file
    STATE_LOCK,        // futex; this and the rest are off the CPU
    STATE_FILE,
    STATE_PIPE, // pipes, sockets, terminals, poll
    STATE_SLEEP,
    STATE_CHILD,
    STATE_CORE,    // runnable, in the run queue
    STATE_BLOCKED, // the cause or the place was not seen
    STATE_COUNT
};

uint32_t state_frame(struct profile *profile, enum state state);
// The one leaf that may hang below a state that names files. Its frame's line is the size of the
// request in bytes: exact up to 4096, above that to 3 significant bits, and 0 when unknown.
uint32_t file_frame(struct profile *profile, const char *path, uint64_t request_size);

// STATE_NONE for a frame of any other kind, and for NO_ID.
enum state state_of_frame(const struct profile *profile, uint32_t frame);
// The same for a node, where a file has the state above it.
enum state state_of_node(const struct profile *profile, const struct table *table, uint32_t node);
// The node itself, or for a state or a file the last step of the call path above it.
uint32_t node_above_states(const struct profile *profile, const struct table *table, uint32_t node);

// Whether the sampled wall time has states: not so in old profiles and foreign files.
bool profile_has_states(const struct profile *profile);

static inline bool state_is_on_cpu(enum state state) {
    return state < STATE_LOCK;
}

static inline bool state_names_files(enum state state) {
    return state == STATE_FILE || state == STATE_FILE_SYSTEM || state == STATE_PIPE;
}

static inline bool is_state_or_file(enum function_kind kind) {
    return kind == KIND_STATE || kind == KIND_FILE;
}

#endif
