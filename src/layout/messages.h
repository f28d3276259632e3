// The arena's records of the point-to-point messages that a rank sent: 11 KB at most.
#ifndef NESTPROF_LAYOUT_MESSAGES_H
#define NESTPROF_LAYOUT_MESSAGES_H

#include "layout/arena.h"

enum {
    ARENA_PEERS_PER_RECORD = 32,
    ARENA_MAX_PEERS = 512, // the first ranks that it sent to
    ARENA_SIZE_CLASSES = 48
};

// Both live.
struct arena_sent {
    uint64_t messages, bytes;
};

// One per arena, from the return of MPI_Init on.
struct arena_messages {
    struct arena_record record;
    uint32_t reserved;
    struct arena_sent unlisted;         // to ranks for which there was no room
    struct arena_sent outside;          // to processes that are not of its MPI_COMM_WORLD
    uint64_t sizes[ARENA_SIZE_CLASSES]; // live: all messages, by arena_size_class
};

struct arena_peers {
    struct arena_record record;
    uint32_t reserved;
    uint32_t ranks_after[ARENA_PEERS_PER_RECORD]; // live: a world rank plus 1, or 0 while unused
    struct arena_sent sent[ARENA_PEERS_PER_RECORD];
};

// Class 0 is for empty messages, and class N for the others of up to 2^(N-1) bytes.
static inline unsigned arena_size_class(uint64_t bytes) {
    unsigned size_class = bytes < 2 ? (unsigned)bytes : 65 - (unsigned)__builtin_clzll(bytes - 1);
    return size_class < ARENA_SIZE_CLASSES ? size_class : ARENA_SIZE_CLASSES - 1;
}

#endif
