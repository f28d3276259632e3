// What is known of the program's communicators, by handle. Each is learnt at its first use, by
// local questions alone. Thread safe, and only for use while recording_has_world.
#ifndef NESTPROF_ADAPTERS_MPI_COMMUNICATORS_H
#define NESTPROF_ADAPTERS_MPI_COMMUNICATORS_H

#include "adapters/mpi/arguments.h"

// In place of a world rank.
enum {
    PEER_NONE = -1,    // MPI_PROC_NULL, a wildcard, or not known
    PEER_OUTSIDE = -2, // in another world
};

struct communicator {
    struct communicator *next;
    _Atomic word handle;      // 0 while the entry is free
    _Atomic int *world_ranks; // of the peers asked about so far, offset so that 0 is not asked
    int peers;                // the size of the group; of the remote one if is_inter
    bool is_inter;
    uint64_t members; // where lateness_hooks.h keeps communicator_members_hash; 0 in a new one
};

extern struct communicator world_communicator __attribute__((visibility("hidden")));

// After MPI_Init.
void communicators_start(void);

// How many the program has begun to free. It wraps around.
extern _Atomic uint16_t communicators_freed __attribute__((visibility("hidden")));

// After a call with this handle has succeeded, before which communicators_freed was `frees`. NULL
// without memory, and if another thread may have freed it meanwhile. The result holds until the
// program frees the communicator.
struct communicator *communicator_find(word handle, uint16_t frees);

INLINE struct communicator *communicator_at(struct call call, int position) {
    word handle = comm_at(call, position);
    return handle == library.world ? &world_communicator : communicator_find(handle, call.frees);
}

void communicator_note_new(word handle);
void communicator_note_freeing(word handle);

// The world rank of a destination or source, or one of the constants above.
int communicator_world_rank(struct communicator *communicator, int rank);

// The same on every member, and never 0, but for an intercommunicator or one that reaches into
// another world. It asks MPI about up to 32 members, so keep the answer.
uint64_t communicator_members_hash(struct communicator *communicator);

INLINE int peer_at(struct call call, int rank_position, int comm_position) {
    int rank = int_at(call, rank_position);
    if (rank < 0)
        return PEER_NONE;
    word comm = comm_at(call, comm_position);
    return comm == library.world
               ? rank
               : communicator_world_rank(communicator_find(comm, call.frees), rank);
}

#endif
