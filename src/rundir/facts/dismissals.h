// Which processes the run ended by its own signals, as a pool of workers ends its idle ones.
#ifndef NESTPROF_RUNDIR_FACTS_DISMISSALS_H
#define NESTPROF_RUNDIR_FACTS_DISMISSALS_H

#include "rundir/files/inventory.h"

struct dismissal {
    struct arena_dismissal sent;
    int32_t sender;
    bool cuts_short; // the sender was enforcing a time limit, or was itself being stopped
    uint32_t next;   // with the same target, or NO_ID
};

// Borrows the inventory.
struct dismissals {
    const struct inventory *inventory;
    VECTOR(struct dismissal) list;
    struct id_map first_by_target;
};

struct dismissals dismissals_read(const struct inventory *inventory);
void dismissals_free(struct dismissals *dismissals);

// The signal that ended the process of this last image; NULL if the run sent none that fits.
const struct dismissal *dismissal_of(const struct dismissals *dismissals,
                                     const struct image *image);

// Whether it took with it some time that no snapshot holds.
bool dismissal_lost_time(const struct dismissals *dismissals, const struct dismissal *dismissal,
                         const struct image *image);

// For a last image that ended in exec: whether the next had no time to start its record.
bool was_dismissed_while_loading(const struct dismissals *dismissals, const struct image *image);

#endif
