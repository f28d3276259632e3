// Keeps a large table's cells out of memory, in blocks of series that are loaded when wanted.
#ifndef NESTPROF_MODEL_STORE_H
#define NESTPROF_MODEL_STORE_H

#include "base/error.h"
#include "model/table.h"

struct series_block {
    uint32_t first, count; // of the table's series
    uint64_t place;        // for the store to find it by
    bool loaded;
};

// Its maker fills in the first three fields and the blocks, in the order of their series.
struct store {
    // Gives each series of the block its nodes and values, which must be valid.
    bool (*load)(void *source, struct table *table, struct series_block block, struct error *error);
    void *source;  // lives as long as the profile
    size_t budget; // bytes that may stay loaded, besides the latest block
    VECTOR(struct series_block) blocks;
    size_t kept;
    struct series_block *passing; // loaded beyond the budget
};

// Sets what happens when a block cannot be loaded. If the handler returns, or there is none, the
// block's series are empty.
void store_on_failure(void (*handler)(const char *message));
void store_failed(const char *message); // calls it

// Loads every block in turn, to see that it can be. From then on none is kept.
bool store_check(const struct table *table, struct error *error);

#endif
