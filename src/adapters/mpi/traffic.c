// The numbers here are positions in the signatures of the MPI standard, counted from 0.
#include "adapters/mpi/traffic.h"

static bool is_root(struct call call, int root_position) {
    int root = int_at(call, root_position);
    if (root < 0)
        return root == library.root;
    word comm = comm_at(call, root_position + 1);
    return root == library_rank(comm) && !library_is_inter(comm);
}

static struct traffic equal_blocks(struct call call, int blocks, int count) {
    return message(bytes_of(call, blocks * count_at(call, count), count + 1));
}

static struct traffic counted_blocks(struct call call, int blocks, int counts, int type) {
    int64_t items = 0;
    for (int block = 0; block < blocks; block++)
        items += count_in(call, counts, block);
    return message(bytes_of(call, items, type));
}

static struct traffic typed_blocks(struct call call, int blocks, int counts, int types) {
    uint64_t bytes = 0;
    for (int block = 0; block < blocks; block++) {
        int64_t items = count_in(call, counts, block);
        if (items > 0)
            bytes +=
                (uint64_t)items * library_type_size(handle_in(call, HANDLE_TYPE, types, block));
    }
    return message(bytes);
}

// In place, the send arguments mean nothing, and this rank's part is in the receive buffer.
static struct traffic own_block(struct call call, int comm) {
    if (!is_in_place(call))
        return buffer(call, 1);
    return message(bytes_of(call, count_in(call, 4, library_rank(comm_at(call, comm))), 6));
}

// The count of a partition is an MPI_Count in every binding.
struct traffic partitions(struct call call) {
    int64_t items =
        is_fortran(call) ? *(const int64_t *)pointer_at(call, 2) : (int64_t)call.arguments[2];
    return int_at(call, 4) < 0 ? nothing(call)
                               : message(bytes_of(call, int_at(call, 1) * items, 3));
}

struct traffic bcast(struct call call) {
    return is_root(call, 3) ? buffer(call, 1) : nothing(call);
}

struct traffic gather(struct call call) {
    return int_at(call, 6) < 0 ? nothing(call) : allgather(call);
}

struct traffic gatherv(struct call call) {
    return int_at(call, 7) < 0 ? nothing(call) : own_block(call, 8);
}

struct traffic scatter(struct call call) {
    return is_root(call, 6) ? equal_blocks(call, library_peers(comm_at(call, 7)), 1)
                            : nothing(call);
}

struct traffic scatterv(struct call call) {
    return is_root(call, 7) ? counted_blocks(call, library_peers(comm_at(call, 8)), 1, 3)
                            : nothing(call);
}

struct traffic allgather(struct call call) {
    return buffer(call, is_in_place(call) ? 4 : 1);
}

struct traffic allgatherv(struct call call) {
    return own_block(call, 7);
}

struct traffic alltoall(struct call call) {
    return equal_blocks(call, library_peers(comm_at(call, 6)), is_in_place(call) ? 4 : 1);
}

struct traffic alltoallv(struct call call) {
    int counts = is_in_place(call) ? 5 : 1;
    return counted_blocks(call, library_peers(comm_at(call, 8)), counts, counts + 2);
}

struct traffic alltoallw(struct call call) {
    int counts = is_in_place(call) ? 5 : 1;
    return typed_blocks(call, library_peers(comm_at(call, 8)), counts, counts + 2);
}

struct traffic reduce_scatter(struct call call) {
    return as_reduction(counted_blocks(call, library_size(comm_at(call, 5)), 2, 3));
}

struct traffic reduce_scatter_block(struct call call) {
    return as_reduction(equal_blocks(call, library_size(comm_at(call, 5)), 2));
}

struct traffic neighbour_alltoall(struct call call) {
    return equal_blocks(call, library_out_neighbours(comm_at(call, 6)), 1);
}

struct traffic neighbour_alltoallv(struct call call) {
    return counted_blocks(call, library_out_neighbours(comm_at(call, 8)), 1, 3);
}

struct traffic neighbour_alltoallw(struct call call) {
    return typed_blocks(call, library_out_neighbours(comm_at(call, 8)), 1, 3);
}
