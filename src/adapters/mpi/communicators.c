#include "adapters/mpi/communicators.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    BUCKET_BITS = 10,
    HASHED_MEMBERS = 32,
    REMEMBERED_FREES = 256,
    RANK_OFFSET = 1 - PEER_OUTSIDE
};

struct communicator world_communicator;
_Atomic uint16_t communicators_freed;
static _Atomic word latest_freed[REMEMBERED_FREES];

// Entries are never freed but used again, so readers need no lock.
static struct communicator *_Atomic buckets[1 << BUCKET_BITS];
static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;

void communicators_start(void) {
    world_communicator.peers = library_size(library.world);
    world_communicator.handle = library.world;
}

static struct communicator *_Atomic *bucket_of(word handle) {
    return &buckets[handle * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

static struct communicator *entry_with(struct communicator *entry, word handle) {
    while (entry && entry->handle != handle)
        entry = entry->next;
    return entry;
}

static struct communicator *free_entry(struct communicator *_Atomic *bucket) {
    struct communicator *entry = entry_with(*bucket, 0);
    if (!entry && (entry = calloc(1, sizeof *entry))) {
        entry->next = *bucket;
        *bucket = entry;
    }
    return entry;
}

// MPI is asked outside the lock: another thread may hold MPI's own while it waits for ours.
static __attribute__((noinline)) struct communicator *learn(word handle) {
    bool is_inter = library_is_inter(handle);
    int peers = library_peers(handle);
    _Atomic int *world_ranks = calloc((size_t)peers + 1, sizeof *world_ranks);
    struct communicator *_Atomic *bucket = bucket_of(handle);
    pthread_mutex_lock(&writing);
    struct communicator *entry = entry_with(*bucket, handle);
    if (!entry && world_ranks && (entry = free_entry(bucket))) {
        _Atomic int *former = entry->world_ranks; // kept till now, for a thread that was reading
        entry->world_ranks = world_ranks;
        entry->peers = peers;
        entry->is_inter = is_inter;
        entry->members = 0;
        entry->handle = handle;
        world_ranks = former;
    }
    pthread_mutex_unlock(&writing);
    free((void *)world_ranks);
    return entry;
}

// MPI lets a call end normally whose communicator another thread has freed, but to ask about that
// one is fatal.
static bool was_freed_since(word handle, uint16_t frees) {
    uint16_t count = communicators_freed - frees;
    for (unsigned i = 0; i < count && i < REMEMBERED_FREES; i++)
        if (latest_freed[(frees + i) % REMEMBERED_FREES] == handle)
            return true;
    return count > REMEMBERED_FREES && !entry_with(*bucket_of(handle), handle);
}

struct communicator *communicator_find(word handle, uint16_t frees) {
    if (!handle || was_freed_since(handle, frees))
        return NULL;
    return entry_with(*bucket_of(handle), handle) ?: learn(handle);
}

void communicator_note_new(word handle) {
    struct communicator *entry = handle ? entry_with(*bucket_of(handle), handle) : NULL;
    if (entry)
        entry->handle = 0;
}

void communicator_note_freeing(word handle) {
    pthread_mutex_lock(&writing);
    latest_freed[communicators_freed % REMEMBERED_FREES] = handle;
    communicators_freed++;
    pthread_mutex_unlock(&writing);
    communicator_note_new(handle);
}

// One rank at a time, because Open MPI searches the whole world for each.
int communicator_world_rank(struct communicator *communicator, int rank) {
    if (rank < 0 || !communicator || rank >= communicator->peers)
        return PEER_NONE;
    if (communicator == &world_communicator)
        return rank;
    int known = communicator->world_ranks[rank];
    if (!known) {
        int found = library_world_rank(communicator->handle, rank);
        known = (found < 0 ? PEER_OUTSIDE : found) + RANK_OFFSET;
        communicator->world_ranks[rank] = known;
    }
    return known - RANK_OFFSET;
}

uint64_t communicator_members_hash(struct communicator *communicator) {
    if (communicator->is_inter)
        return 0;
    int64_t size = communicator->peers, count = size < HASHED_MEMBERS ? size : HASHED_MEMBERS;
    uint64_t hash = (uint64_t)size;
    for (int64_t i = 1; i <= count; i++) {
        int rank = communicator_world_rank(communicator, (int)(i * size / count - 1));
        if (rank < 0)
            return 0;
        hash = (hash ^ hash >> 29 ^ (uint64_t)rank << 32) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return hash ?: 1;
}
