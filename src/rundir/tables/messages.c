#include "rundir/tables/messages.h"

#include "model/messages.h"

_Static_assert((int)SIZE_CLASSES == ARENA_SIZE_CLASSES, "the classes pass through unchanged");

static struct sent sent_to(struct arena_sent counts, enum destination destination, uint32_t to) {
    return (struct sent){(double)counts.messages, (double)counts.bytes, to, destination};
}

static void add_sizes(struct profile *profile, uint32_t rank, const struct arena_messages *totals) {
    struct sent_size sizes[SIZE_CLASSES];
    size_t count = 0;
    for (unsigned i = 0; i < SIZE_CLASSES; i++)
        if (totals->sizes[i])
            sizes[count++] = (struct sent_size){(double)totals->sizes[i], i};
    if (count)
        extras_add(profile, &extra_sent_sizes, rank, sizes, count);
}

void messages_add(struct profile *profile, uint32_t rank, uint32_t first_rank,
                  const struct arena_file *file) {
    if (!file->messages)
        return;
    VECTOR(struct sent) list = {0};
    VECTOR_PUSH(list, sent_to(file->messages->unlisted, TO_UNLISTED, NO_ID));
    if (file->messages->outside.messages)
        VECTOR_PUSH(list, sent_to(file->messages->outside, TO_OUTSIDE, NO_ID));
    for (size_t i = 0; i < file->peers.count; i++) {
        const struct arena_peers *peers = file->peers.items[i];
        for (size_t k = 0; k < ARENA_PEERS_PER_RECORD; k++)
            if (peers->ranks_after[k] && peers->sent[k].messages)
                VECTOR_PUSH(
                    list, sent_to(peers->sent[k], TO_RANK, first_rank + peers->ranks_after[k] - 1));
    }
    extras_add(profile, &extra_sent, rank, list.items, list.count);
    VECTOR_FREE(list);
    add_sizes(profile, rank, file->messages);
}
