// Counts the point-to-point messages to each world rank, and their sizes (layout/messages.h).
// Thread safe, and only for use while recording_has_world.
#ifndef NESTPROF_ADAPTERS_MPI_PEERS_H
#define NESTPROF_ADAPTERS_MPI_PEERS_H

#include <stdbool.h>
#include <stdint.h>

// Begins the records of a new arena. False if there is no room.
bool peers_start(int ranks, bool calls_overlap);

// `peer` is a world rank, PEER_OUTSIDE, or PEER_NONE if it is not known.
void peers_count(int peer, uint64_t bytes);

#endif
