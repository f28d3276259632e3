// Ranks are read, stored and added up in fixed batches, so that no result depends on how many
// processes shared the work.
#ifndef NESTPROF_MODEL_BATCHES_H
#define NESTPROF_MODEL_BATCHES_H

#include "base/team.h"

enum {
    RANKS_PER_BATCH = 16
};

struct share {
    uint32_t first, end; // indices of ranks
};

// Whole batches, and possibly none.
static inline struct share share_of(size_t ranks, uint32_t member, uint32_t team_size) {
    uint64_t batches = (ranks + RANKS_PER_BATCH - 1) / RANKS_PER_BATCH, ends[2];
    for (uint32_t i = 0; i < 2; i++) {
        ends[i] = (batches * (member + i) + team_size - 1) / team_size * RANKS_PER_BATCH;
        ends[i] = ends[i] < ranks ? ends[i] : ranks;
    }
    return (struct share){(uint32_t)ends[0], (uint32_t)ends[1]};
}

static inline struct share own_share(size_t ranks, const struct team *team) {
    return share_of(ranks, team->index, team->size);
}

#endif
