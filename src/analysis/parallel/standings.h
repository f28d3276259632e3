// Where the threads of a running or killed job stand, in groups of equal stacks.
#ifndef NESTPROF_ANALYSIS_PARALLEL_STANDINGS_H
#define NESTPROF_ANALYSIS_PARALLEL_STANDINGS_H

#include "analysis/engine/listing.h"
#include "model/last_stacks.h"
#include "names/activity.h"

struct standing_frame {
    const char *name, *file; // the file may be NULL
    uint32_t line;           // 0 when unknown, or not the same for all of the group
};

// Text is NULL where there is none.
struct standing {
    enum whereabouts whereabouts; // up to FOUND_NOWHERE
    enum budget_part part;
    VECTOR(struct standing_frame) frames; // from the outermost
    bool is_old;                          // the frames are where it last ran, not where it is
    bool is_mixed;                        // some run and some do not, as in a loop that naps
    bool helps;                           // a library's idle threads
    const char *call;                     // in which it waits, as the user wrote it
    const char *file;                     // on which it waits
    struct standing_frame place;          // the user's innermost function
    const char *timed;                    // the function or call that the seconds are of
    double seconds, most_seconds;         // the least and the most of its threads, or NAN
    VECTOR(uint32_t) ranks;               // their numbers, rising
    uint32_t threads, first_thread;       // how many, and the number of the first in its rank
};

// Borrows the profile; other text belongs to `texts`.
struct standings {
    VECTOR(struct standing) groups; // the odd ones first, and helpers last
    VECTOR(uint32_t) ended;         // ranks that have no thread left
    const char *why_none;           // a sentence, when there are no groups for want of records
    bool is_running, is_job;
    struct listing texts;
};

// With `internals`, stacks go on below the calls of MPI and the system. Needs every rank's records,
// so it is not for a member of a team. Free the result either way.
bool standings_of(struct standings *standings, const struct profile *profile,
                  const struct selection *selection, bool internals, struct error *error);
void standings_free(struct standings *standings);

static inline bool standing_waits(const struct standing *group) {
    return group->part != PART_COMPUTE && group->part != PART_SYSTEM && !group->is_old;
}

#endif
