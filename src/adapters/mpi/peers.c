#include "adapters/mpi/peers.h"

#include "adapters/mpi/communicators.h"
#include "layout/messages.h"
#include "runtime/api/fast_path.h"
#include "runtime/api/mpi_job.h"

#include <pthread.h>
#include <stdlib.h>

static struct arena_messages *totals;
static struct arena_sent *_Atomic *counts_by_rank; // NULL until a rank's first message
static unsigned world_size;
static bool threads_overlap;

// The rest is under the lock.
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
static struct arena_peers *latest;
static unsigned peer_count;

bool peers_start(int ranks, bool calls_overlap) {
    world_size = (unsigned)ranks;
    threads_overlap = calls_overlap;
    peer_count = 0;
    free((void *)counts_by_rank);
    counts_by_rank = calloc(world_size, sizeof *counts_by_rank);
    totals = counts_by_rank ? nestprof_private_mpi_record(ARENA_MESSAGES, sizeof *totals) : NULL;
    return totals;
}

static struct arena_sent *new_counts(int rank) {
    unsigned place = peer_count % ARENA_PEERS_PER_RECORD;
    if (peer_count == ARENA_MAX_PEERS ||
        (!place && !(latest = nestprof_private_mpi_record(ARENA_PEERS, sizeof *latest))))
        return &totals->unlisted;
    peer_count++;
    __atomic_store_n(&latest->ranks_after[place], (uint32_t)rank + 1, __ATOMIC_RELEASE);
    return &latest->sent[place];
}

static __attribute__((noinline)) struct arena_sent *first_counts(int rank) {
    pthread_mutex_lock(&adding);
    struct arena_sent *counts = counts_by_rank[rank] ?: new_counts(rank);
    counts_by_rank[rank] = counts;
    pthread_mutex_unlock(&adding);
    return counts;
}

// A locked addition costs as much as the rest of a wrapper.
#define ADD(field, amount)                                                                         \
    (shared ? (void)__atomic_fetch_add(&(field), amount, __ATOMIC_RELAXED)                         \
            : (void)UNORDERED_SET(field, (field) + (amount)))

void peers_count(int peer, uint64_t bytes) {
    struct arena_sent *counts = LIKELY((unsigned)peer < world_size)
                                    ? counts_by_rank[peer] ?: first_counts(peer)
                                : peer == PEER_OUTSIDE ? &totals->outside
                                                       : &totals->unlisted;
    bool shared = threads_overlap;
    ADD(counts->messages, 1);
    ADD(counts->bytes, bytes);
    ADD(totals->sizes[arena_size_class(bytes)], 1);
}
