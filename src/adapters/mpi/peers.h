// Counts the point-to-point messages to each world rank, and their sizes (layout/messages.h).
// Thread safe, and only for use while recording_has_world.
#ifndef NESTPROF_ADAPTERS_MPI_PEERS_H
#define NESTPROF_ADAPTERS_MPI_PEERS_H

#include <stdbool.h>
#include <stdint.h>

// After MPI_Init and communicators_start. False if the arena has no room.
bool peers_start(void);

// `peer` is a world rank or PEER_OUTSIDE.
void peers_count(int peer, uint64_t bytes);

#endif
