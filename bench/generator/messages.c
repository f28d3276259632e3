#include "messages.h"

#include "adapters/mpi/peers.h"
#include "runtime/api/mpi_job.h"
#include "runtime/core/arena.h"

enum {
    EXCHANGES = 4,
    SIDE = 16 // of the grid of ranks
};

// In place of the runtime's, which writes only in a process that it records.
void *nestprof_private_mpi_record(enum arena_kind kind, size_t size) {
    struct arena_record *record = arena_reserve(kind, size);
    if (record)
        arena_publish(record);
    return record;
}

bool messages_write(uint32_t rank, uint32_t ranks) {
    if (!peers_start((int)ranks, false))
        return false;
    uint64_t halo = UINT64_C(8) * (1000 + rank % 100);
    for (int exchange = 0; exchange < EXCHANGES; exchange++)
        for (uint32_t stride = 1; stride <= SIDE * SIDE; stride *= SIDE) {
            if (rank >= stride)
                peers_count((int)(rank - stride), halo);
            if (rank + stride < ranks)
                peers_count((int)(rank + stride), halo);
        }
    for (uint32_t peer = 1; rank == 0 && peer < ranks; peer++)
        peers_count((int)peer, 8);
    return true;
}
