// Divides the paths of a threaded program into parallel regions, serial sections and waits for
// locks.
#ifndef NESTPROF_ANALYSIS_PARALLEL_SECTIONS_H
#define NESTPROF_ANALYSIS_PARALLEL_SECTIONS_H

#include "analysis/engine/culprit.h"

enum section_kind {
    SECTION_REGION,  // of OpenMP, with its tasks and the regions nested in it
    SECTION_THREADS, // those that one function has started on one routine
    SECTION_SERIAL,  // a function's work outside both
    SECTION_LOCK,    // one call that waits for a lock
};

struct threads_section {
    enum section_kind kind;
    struct culprit place;
};

// By node, each NO_ID for none. A wait for a lock may be in a region too.
struct sections {
    VECTOR(struct threads_section) list;
    uint32_t *of_node, *lock_of_node;
};

// `activities` has all of them, by node.
void sections_find(struct sections *sections, const struct query *query, const uint8_t *activities);
void sections_free(struct sections *sections);

#endif
