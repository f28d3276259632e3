// Where each row of a tree goes in a flame graph.
#ifndef NESTPROF_VIEWS_PICTURES_FLAME_BOXES_H
#define NESTPROF_VIEWS_PICTURES_FLAME_BOXES_H

#include "analysis/engine/listing.h"

#define BOX_LABEL_SIZE 12
#define BOX_PADDING 3

struct flame_box {
    const struct row *row; // for the trunk, its first
    bool is_trunk;
    uint32_t level;
    double left, width; // in pixels
    char *label;
};

struct flame_boxes {
    VECTOR(struct flame_box) boxes; // parent first
    uint32_t levels;
    bool narrowed; // some children add up to more than their parent, and were made to fit it
};

// The first `trunk` rows become one box. The result borrows the rows.
struct flame_boxes flame_boxes_of(const struct listing *tree, size_t trunk, double room);
void flame_boxes_free(struct flame_boxes *flame);

#endif
