// How numbers and arrays of records are written inside sections.
#ifndef NESTPROF_FORMATS_NPROF_CODING_H
#define NESTPROF_FORMATS_NPROF_CODING_H

#include "base/buffer.h"
#include "base/cursor.h"

void encode_number(struct buffer *out, double value);
double decode_number(struct cursor *in);
void decode_numbers(struct cursor *in, void *first, size_t count, size_t step); // `step` in bytes

// `fields` spells a struct, a letter for each member in order: 'i' for a uint32_t or an enum, and
// 'n' for a double. A '-' is like 'i', but is not stored, and reads as 0; these come last.
void encode_records(struct buffer *out, const char *fields, const void *records, size_t count);
void *decode_records(struct cursor *in, const char *fields, size_t *count); // the caller frees

#define ENCODE_VECTOR(out, fields, vector)                                                         \
    encode_records(out, fields, (vector).items, (vector).count)

// The vector must be empty.
#define DECODE_VECTOR(in, fields, vector)                                                          \
    ((vector).items = decode_records(in, fields, &(vector).count),                                 \
     (void)((vector).capacity = (vector).count))

#endif
