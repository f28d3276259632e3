// Remembers what each persistent request sends when it is started. Thread safe.
#ifndef NESTPROF_ADAPTERS_MPI_REQUESTS_H
#define NESTPROF_ADAPTERS_MPI_REQUESTS_H

#include "adapters/mpi/traffic.h"

void request_remember(word request, struct traffic traffic);
void request_forget(word request);

// Rules for MPI_Start and MPI_Startall. They take no lock.
struct traffic start(struct call call);
struct traffic start_all(struct call call);

#endif
