// What each kind of call sends. A rule runs only after its call has succeeded, and reads only the
// arguments that are significant on this rank. Integer parameters are positions of arguments.
#ifndef NESTPROF_ADAPTERS_MPI_TRAFFIC_H
#define NESTPROF_ADAPTERS_MPI_TRAFFIC_H

#include "adapters/mpi/arguments.h"

struct traffic {
    uint32_t messages, reductions;
    uint64_t bytes;
};

INLINE struct traffic nothing(struct call call) {
    (void)call;
    return (struct traffic){0};
}

INLINE struct traffic message(uint64_t bytes) {
    return (struct traffic){.messages = 1, .bytes = bytes};
}

// The type follows the count.
INLINE struct traffic buffer(struct call call, int count) {
    return message(bytes_of(call, count_at(call, count), count + 1));
}

// MPI_PROC_NULL is the only negative destination.
INLINE struct traffic sent(struct call call, int count, int destination) {
    return int_at(call, destination) < 0 ? nothing(call) : buffer(call, count);
}

INLINE struct traffic one_item(struct call call, int type, int destination) {
    return int_at(call, destination) < 0 ? nothing(call) : message(bytes_of(call, 1, type));
}

INLINE struct traffic as_reduction(struct traffic traffic) {
    traffic.reductions = 1;
    return traffic;
}

INLINE struct traffic allreduce(struct call call) {
    return as_reduction(buffer(call, 2));
}

// The root's group of an intercommunicator passes a negative root, and sends nothing.
INLINE struct traffic reduce(struct call call) {
    return as_reduction(sent(call, 2, 5));
}

struct traffic partitions(struct call call);
struct traffic bcast(struct call call);
struct traffic gather(struct call call);
struct traffic gatherv(struct call call);
struct traffic scatter(struct call call);
struct traffic scatterv(struct call call);
struct traffic allgather(struct call call);
struct traffic allgatherv(struct call call);
struct traffic alltoall(struct call call);
struct traffic alltoallv(struct call call);
struct traffic alltoallw(struct call call);
struct traffic reduce_scatter(struct call call);
struct traffic reduce_scatter_block(struct call call);
struct traffic neighbour_alltoall(struct call call);
struct traffic neighbour_alltoallv(struct call call);
struct traffic neighbour_alltoallw(struct call call);

#endif
