#include "adapters/mpi/requests.h"

#include "adapters/mpi/communicators.h"
#include "adapters/mpi/peers.h"
#include "adapters/mpi/recording.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    BUCKET_BITS = 12
};

// Never freed, so readers need no lock. One whose request is 0 is used again.
struct entry {
    struct entry *next;
    _Atomic word request;
    struct traffic traffic;
    int peer;
};

static struct entry *_Atomic buckets[1 << BUCKET_BITS];
static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;

static struct entry *_Atomic *bucket_of(word request) {
    return &buckets[request * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

static struct entry *find(struct entry *entry, word request) {
    while (entry && entry->request != request)
        entry = entry->next;
    return entry;
}

static struct entry *add(struct entry *_Atomic *bucket) {
    struct entry *entry = calloc(1, sizeof *entry);
    if (entry) {
        entry->next = *bucket;
        *bucket = entry;
    }
    return entry;
}

void request_remember(word request, struct traffic traffic, int peer) {
    struct entry *_Atomic *bucket = bucket_of(request);
    pthread_mutex_lock(&writing);
    struct entry *entry = find(*bucket, request) ?: find(*bucket, 0) ?: add(bucket);
    if (entry) {
        entry->traffic = traffic;
        entry->peer = peer;
        entry->request = request;
    }
    pthread_mutex_unlock(&writing);
    if (!entry)
        nestprof_private_no_room();
}

void request_forget(word request) {
    struct entry *entry = find(*bucket_of(request), request);
    if (entry)
        entry->request = 0;
}

int request_peer(word request) {
    const struct entry *entry = request ? find(*bucket_of(request), request) : NULL;
    return entry ? entry->peer : PEER_NONE;
}

static struct traffic started(struct call call, int count, int position) {
    struct traffic sum = {0};
    for (int i = 0; i < count; i++) {
        word request = handle_in(call, HANDLE_REQUEST, position, i);
        const struct entry *entry = find(*bucket_of(request), request);
        if (entry) {
            sum.messages += entry->traffic.messages;
            sum.reductions += entry->traffic.reductions;
            sum.bytes += entry->traffic.bytes;
            if (entry->traffic.messages && entry->peer != PEER_NONE && recording_has_world)
                peers_count(entry->peer, entry->traffic.bytes);
        }
    }
    return sum;
}

struct traffic start(struct call call) {
    return started(call, 1, 0);
}

struct traffic start_all(struct call call) {
    return started(call, int_at(call, 0), 1);
}
