// The contents of each type of section. A decoder leaves any objection in the cursor, and checks
// only what it needs to build the profile: profile_validate does the rest.
#ifndef NESTPROF_FORMATS_NPROF_SECTIONS_H
#define NESTPROF_FORMATS_NPROF_SECTIONS_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "model/profile.h"

#define NPROF_FORMAT "nprof"

struct shared_section {
    const char *type;
    void (*encode)(struct buffer *out, const struct profile *profile);
    void (*decode)(struct cursor *in, struct profile *profile);
};

// Every file has each of these once, in this order, before its tables.
#define SHARED_SECTION_COUNT 4U
extern const struct shared_section shared_sections[SHARED_SECTION_COUNT];

#define MEANINGS_SECTION "MEAN" // optional, so that release 1.0.0 passes over it
void encode_meanings(struct buffer *out, const struct profile *profile);
void decode_meanings(struct cursor *in, struct profile *profile);
void supply_meanings(struct profile *profile); // to a file without it, once its tables are read

// Optional, and holds the sentences of INFO again, in their places among the other notes.
#define NOTE_SECTION "NOTE"
bool encode_notes(struct buffer *out, const struct profile *profile); // false if INFO has them all
void decode_notes(struct cursor *in, struct profile *profile);

// Required where it is present, so that a reader which knows no states refuses the file for that.
#define LIFE_SECTION "LIFE"
bool encode_lives(struct buffer *out, const struct profile *profile); // false if it is not needed
void decode_lives(struct cursor *in, struct profile *profile);

// Required where a table has the heap, whose columns a reader that lacks it would not know.
#define HEAP_SECTION "HEAP"
bool encode_heaps(struct buffer *out, const struct profile *profile); // false if it is not needed
void decode_heaps(struct cursor *in, struct profile *profile);

#define TABLE_SECTION "TABL"
void encode_table(struct buffer *out, const struct table *table);
void decode_table(struct cursor *in, struct profile *profile);

#define SERIES_SECTION "SERS"
// Takes the series of a block one at a time.
struct series_encoder {
    size_t width;
    VECTOR(struct series_heading) headings;
    struct buffer *streams; // the nodes, and then each column
};

struct series_encoder series_encoder_begin(const struct table *table);
void series_encoder_add(struct series_encoder *encoder, const struct series *series);
// The block is these headings, and then each of the streams.
void series_encoder_headings(const struct series_encoder *encoder, struct buffer *out);
void series_encoder_free(struct series_encoder *encoder);
// Adds the block's series to the table.
void decode_series(struct cursor *in, struct table *table);

#endif
