#include "runtime/sources/heap/mappings_table.h"

#include "runtime/core/kernel.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 64
};

size_t mapping_table_below(const struct mapping_table *table, uintptr_t end) {
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (table->entries[middle].start < end)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool grow(struct mapping_table *table) {
    size_t capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY;
    struct heap_mapping *entries =
        capacity <= MAX_MAPPINGS ? kernel_allocate(capacity * sizeof *entries) : NULL;
    if (!entries)
        return false;
    if (table->entries) {
        memcpy(entries, table->entries, table->count * sizeof *entries);
        kernel_unmap(table->entries, table->capacity * sizeof *entries);
    }
    table->entries = entries;
    table->capacity = capacity;
    return true;
}

bool mapping_table_insert(struct mapping_table *table, const struct heap_mapping *mapping) {
    if (table->count == table->capacity && !grow(table))
        return false;
    size_t position = mapping_table_below(table, mapping->start);
    struct heap_mapping *place = &table->entries[position];
    memmove(place + 1, place, (table->count++ - position) * sizeof *place);
    *place = *mapping;
    return true;
}

void mapping_table_remove(struct mapping_table *table, size_t position) {
    struct heap_mapping *place = &table->entries[position];
    memmove(place, place + 1, (--table->count - position) * sizeof *place);
}
