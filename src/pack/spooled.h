// Holds the cells of a part out of memory, and serves them in the terms of the whole profile.
#ifndef NESTPROF_PACK_SPOOLED_H
#define NESTPROF_PACK_SPOOLED_H

#include "model/profile.h"

// Where a table of a part went. The arrays are by the part's ids.
struct table_placement {
    struct table *table; // or NULL, when it was left out
    uint32_t first_series;
    uint32_t *nodes, *columns;
};

struct spooled *spooled_new(void);
void spooled_free(void *spooled);

// Takes the cells of the series that the part's tables have gained since the last call, and
// its extra records.
bool spooled_take(struct spooled *spooled, struct profile *part, struct error *error);

// Gives the placed table a store, and takes the placement's arrays.
void spooled_serve(struct spooled *spooled, const struct profile *part, uint32_t part_table,
                   struct table_placement placement);

// After all its tables, every member of the profile's team does the same for the extra records.
void spooled_serve_extras(struct spooled *spooled, struct profile *profile,
                          const struct profile *part);

#endif
