// The binary part of a gperftools CPU profile: words of the writer's size and byte order.
#ifndef NESTPROF_FORMATS_GPERFTOOLS_RECORDS_H
#define NESTPROF_FORMATS_GPERFTOOLS_RECORDS_H

#include "formats/foreign.h"

struct records {
    const uint8_t *bytes; // borrowed
    size_t size, word;
    size_t origin; // where the bytes start in the file
    bool big_endian;
    size_t first, end; // offsets of the first record, and past the last whole one
    size_t text;       // the offset of what follows the records; 0 if they are cut short
    double period;     // seconds
};

bool records_open(struct records *records, const uint8_t *bytes, size_t size); // false if no header

// One stack, whose addresses start at the leaf.
struct record {
    uint64_t samples;
    size_t depth;
    size_t offset, next; // of this record and of the one after it
};

struct record record_at(const struct records *records, size_t offset); // from `first` to `end`
uint64_t record_address(const struct records *records, struct record record, size_t level);

// Returns the node below `node` for the code at an address.
typedef uint32_t address_placer(void *context, struct table *table, uint32_t node, uint64_t address,
                                bool is_leaf);

// Adds the table of samples to the profile.
bool records_read(const struct records *records, struct profile *profile, address_placer *place,
                  void *context, struct error *error);

#endif
