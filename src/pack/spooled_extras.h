// Holds the extra records of a part out of memory, as spooled.h does its cells.
#ifndef NESTPROF_PACK_SPOOLED_EXTRAS_H
#define NESTPROF_PACK_SPOOLED_EXTRAS_H

#include "base/spool.h"
#include "model/extra_sets.h"

// Zero is empty.
struct spooled_extras {
    struct spool spool;
    uint32_t taken; // of the part's ranks
    VECTOR(struct spooled_batch) batches;
    uint32_t *threads, *frames;
    struct extra_translation translation;
};

// Takes the records of the batch of ranks that the part has gained since the last call.
void spooled_extras_take(struct spooled_extras *spooled, struct profile *part);

// Makes them the joined profile's. The nodes are its ids for the part's, and are borrowed. All the
// members of its team call this.
void spooled_extras_serve(struct spooled_extras *spooled, struct profile *profile,
                          const struct profile *part, struct extra_ids sample_nodes,
                          struct extra_ids timer_nodes);
void spooled_extras_free(struct spooled_extras *spooled);

#endif
