// Turns series and extra records into compressed blocks. A team's members each do their own share.
#ifndef NESTPROF_FORMATS_NPROF_BLOCKS_H
#define NESTPROF_FORMATS_NPROF_BLOCKS_H

#include "formats/nprof/container.h"
#include "model/profile.h"

struct packed_block {
    struct section section; // with its sizes
    uint32_t series;        // how many it holds
};

// `stored` is the block's compressed data. False ends the work.
typedef bool block_taker(void *context, struct packed_block block, const struct buffer *stored,
                         struct error *error);

// Called by the leader alone: gives `take` every block of the table, in order. The numbers
// that follow those of the tables stand for the kinds of extra records.
bool pack_blocks(const struct profile *profile, uint32_t table, block_taker *take, void *context,
                 struct error *error);

#endif
