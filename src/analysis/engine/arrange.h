// Puts rows in the order of a listing: parent first, siblings sorted.
#ifndef NESTPROF_ANALYSIS_ENGINE_ARRANGE_H
#define NESTPROF_ANALYSIS_ENGINE_ARRANGE_H

#include "analysis/engine/listing.h"

typedef int row_order(const struct row *a, const struct row *b, const void *context);

// Rows with their parents (NO_ID at the top), in any order. Zero is empty.
struct loose_rows {
    VECTOR(struct row) rows;
    VECTOR(uint32_t) parent;
};

uint32_t loose_rows_add(struct loose_rows *loose, uint32_t parent, struct row row);

// Makes them the listing's rows, sets their depth, and frees `loose`. Ties keep their order.
void arrange_rows(struct listing *listing, struct loose_rows *loose, row_order *order,
                  const void *context);

// The index of each row's parent, or NO_ID. The caller frees it.
uint32_t *parents_of_rows(const struct listing *listing);

// Larger first, unknown last.
int compare_falling(double a, double b);

#endif
