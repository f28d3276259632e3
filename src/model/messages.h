// The point-to-point messages that each rank sent, as extras. A rank that was counted has at least
// one record of the first kind. Records with the same destination or size add up.
#ifndef NESTPROF_MODEL_MESSAGES_H
#define NESTPROF_MODEL_MESSAGES_H

#include "model/extras.h"

// Files store these numbers.
enum destination {
    TO_RANK,
    TO_UNLISTED, // ranks for which the sender had no room
    TO_OUTSIDE,  // processes that are not of its MPI_COMM_WORLD
    DESTINATIONS
};

struct sent {
    double messages, bytes;
    uint32_t to; // a rank's number with TO_RANK, else NO_ID
    enum destination destination;
};

enum {
    SIZE_CLASSES = 48
};

struct sent_size {
    double messages;
    double size_class; // a whole number below SIZE_CLASSES
};

// In bytes. The messages of a class are larger than those of the one before.
static inline double size_class_limit(unsigned size_class) {
    return size_class ? (double)(UINT64_C(1) << (size_class - 1)) : 0;
}

extern const struct extra_kind extra_sent, extra_sent_sizes;

#endif
