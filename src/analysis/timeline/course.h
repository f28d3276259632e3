// The budget, the memory and the leading functions of the chosen ranks, on one axis of time.
#ifndef NESTPROF_ANALYSIS_TIMELINE_COURSE_H
#define NESTPROF_ANALYSIS_TIMELINE_COURSE_H

#include "analysis/engine/crew.h"
#include "analysis/engine/listing.h"
#include "analysis/timeline/shares.h"

// Means over ranks, in seconds of the budget.
struct course_bin {
    double budget[PART_COUNT]; // adds up to the bin's length, unless paths are filtered
    // All that a function does or waits for itself: not waits for ranks, threads or a core.
    double work;
    double named[MOST_NAMES]; // of the work, by the user's function that is the place to look
    double in_mpi;            // without its start-up and shutdown
    double samples;
    double resident, heap; // bytes, of the rank that has most; NAN where nobody looked
};

// Borrows the profile and the selection, and must not move.
struct course {
    double origin, width, end; // seconds; the first bin and the last are cut to the run
    double begin;              // when the first rank starts, or the window
    size_t bin_count, name_count;
    struct course_bin *bins;
    struct label names[MOST_NAMES]; // by falling work
    struct listing texts;           // holds the names, and the query's warnings
    struct query query;             // of the metric `wall`

    struct selection selection;
    struct crew crew;
    uint32_t *name_of; // by node
};

// Fails, with an explanation, for a profile without a timeline. Close it either way.
// It makes rank passes.
bool course_open(struct course *course, const struct profile *profile,
                 const struct selection *selection, struct error *error);
void course_close(struct course *course);

// The same bins for some of the query's ranks, which it reads one by one. The caller frees them.
struct course_bin *course_of_ranks(struct course *course, size_t first, size_t end);
// Those of every `each` ranks in turn, in one allocation. It is a rank pass, but not for packing.
struct course_bin *course_lanes(struct course *course, size_t each);

// When a bin begins, or the last one ends.
static inline double course_time(const struct course *course, size_t edge) {
    if (edge >= course->bin_count)
        return course->end;
    return edge ? course->origin + (double)edge * course->width : course->begin;
}

static inline double course_length(const struct course *course) {
    return course->end - course->begin;
}

#endif
