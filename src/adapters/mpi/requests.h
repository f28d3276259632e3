// Remembers what each persistent request sends when it is started. Thread safe.
#ifndef NESTPROF_ADAPTERS_MPI_REQUESTS_H
#define NESTPROF_ADAPTERS_MPI_REQUESTS_H

#include "adapters/mpi/traffic.h"

// `peer` is the world rank that it sends to or receives from, or as in communicators.h.
void request_remember(word request, struct traffic traffic, int peer);
void request_forget(word request);

// PEER_NONE for a request that is not persistent. It takes no lock.
int request_peer(word request);

// Rules for MPI_Start and MPI_Startall. They count each message for its peer too.
struct traffic start(struct call call);
struct traffic start_all(struct call call);

#endif
