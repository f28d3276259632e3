// The samples of a profile.proto, which are nearly all of a large file.
#ifndef NESTPROF_FORMATS_PPROF_SAMPLES_H
#define NESTPROF_FORMATS_PPROF_SAMPLES_H

#include "base/cursor.h"
#include "model/table.h"

enum profile_field {
    SAMPLE_TYPE = 1,
    SAMPLE = 2,
    MAPPING = 3,
    LOCATION = 4,
    FUNCTION = 5,
    STRING = 6,
    DURATION = 10,
    DEFAULT_TYPE = 14,
    LAST_FIELD = 15,
};

struct chain {
    uint32_t first, count; // in `frames`, innermost first
};

// What the numbers in a sample stand for. Zero is the empty key.
struct sample_key {
    struct table *table;      // borrowed
    VECTOR(uint32_t) columns; // by type
    uint32_t counting_type;   // "samples", or NO_ID
    VECTOR(uint32_t) frames;
    VECTOR(struct chain) chains; // one for each location
    size_t in_order;             // how many of the first have the ids 1, 2, 3 and so on
    struct id_map chain_of;      // by id, for the others
};

// The location's frames are the next that the caller adds to the key.
void sample_key_add_location(struct sample_key *key, uint64_t id, uint32_t frame_count);
void sample_key_free(struct sample_key *key);

// Adds the samples among these fields of the profile to the key's table.
bool samples_read(const struct sample_key *key, struct cursor fields, struct error *error);

#endif
