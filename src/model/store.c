#include "model/store.h"

#include "base/progress.h"

static void (*failure_handler)(const char *message);

void store_on_failure(void (*handler)(const char *message)) {
    failure_handler = handler;
}

void store_failed(const char *message) {
    if (failure_handler)
        failure_handler(message);
}

static void unload(struct table *table, struct series_block *block) {
    for (uint32_t i = 0; i < block->count; i++)
        series_clear(&table->series.items[block->first + i]);
    block->loaded = false;
}

// Passes go through the blocks in order, so keeping the first ones serves as well as any rule.
static bool load(struct table *table, struct series_block *block, struct error *error) {
    struct store *store = table->store;
    if (block->loaded)
        return true;
    if (store->passing)
        unload(table, store->passing);
    store->passing = NULL;
    if (!store->load(store->source, table, *block, error)) {
        unload(table, block);
        return false;
    }
    size_t size = 0;
    for (uint32_t i = 0; i < block->count; i++) {
        const struct series *series = &table->series.items[block->first + i];
        size += series->nodes.count * sizeof(uint32_t) + series->values.count * sizeof(double);
    }
    if (store->kept + size <= store->budget)
        store->kept += size;
    else
        store->passing = block;
    return block->loaded = true;
}

static int against_block(const void *key, const void *item) {
    uint32_t series = *(const uint32_t *)key;
    const struct series_block *block = item;
    return series < block->first ? -1 : series - block->first >= block->count;
}

const struct series *table_values(const struct table *table, uint32_t series) {
    const struct store *store = table->store;
    struct series_block *block = store && store->blocks.count
                                     ? bsearch(&series, store->blocks.items, store->blocks.count,
                                               sizeof *block, against_block)
                                     : NULL;
    struct error error;
    if (block && !load((struct table *)table, block, &error))
        store_failed(error.message);
    return &table->series.items[series];
}

bool store_check(const struct table *table, struct error *error) {
    size_t count = table->store ? table->store->blocks.count : 0;
    bool sound = true;
    if (table->store)
        table->store->budget = 0;
    for (size_t i = 0; sound && i < count; i++) {
        progress_report("Checking", i, count);
        sound = load((struct table *)table, &table->store->blocks.items[i], error);
    }
    progress_end();
    return sound;
}
