// Rank numbers in words, such as "ranks 0, 2-5". Zero is the empty list.
#ifndef NESTPROF_RUNDIR_FACTS_RANK_LIST_H
#define NESTPROF_RUNDIR_FACTS_RANK_LIST_H

#include "base/buffer.h"

enum {
    RANK_LIST_RANGES = 16 // ranks past these are only counted
};

struct rank_list {
    struct {
        uint32_t first, last;
    } ranges[RANK_LIST_RANGES];
    size_t range_count;
    size_t count, unnamed; // the first includes the second
    uint32_t latest;
};

// Add ranges in rising order. One that starts at the latest rank again is ignored.
void rank_list_add(struct rank_list *list, uint32_t first, uint32_t last);
void rank_list_write(const struct rank_list *list, struct buffer *text);

#endif
