// Reads little-endian bytes within bounds. The first failure is remembered with its place, and
// every read after it gives zero, so a parser may read a whole record and then check once.
#ifndef NESTPROF_BASE_CURSOR_H
#define NESTPROF_BASE_CURSOR_H

#include "base/error.h"

#include <stdint.h>

struct cursor {
    const uint8_t *bytes; // borrowed
    size_t size;
    size_t offset;       // of the next byte; after a failure, where it happened
    const char *problem; // a literal; NULL while all is well
};

static inline struct cursor cursor_over(const void *bytes, size_t size) {
    return (struct cursor){.bytes = bytes, .size = size};
}

static inline size_t cursor_left(const struct cursor *cursor) {
    return cursor->problem ? 0 : cursor->size - cursor->offset;
}

const uint8_t *cursor_bytes(struct cursor *cursor, size_t size);   // NULL on failure
void cursor_copy(struct cursor *cursor, void *bytes, size_t size); // zeros on failure
uint8_t cursor_u8(struct cursor *cursor);
uint32_t cursor_u32(struct cursor *cursor);
uint64_t cursor_u64(struct cursor *cursor);
const char *cursor_text(struct cursor *cursor); // up to and past a NUL; "" on failure

// Unsigned LEB128. The first serves the others where the number is long or the data is short.
uint64_t cursor_varint_up_to(struct cursor *cursor, uint64_t most, const char *too_large);

static inline bool cursor_short_varint(struct cursor *cursor, size_t most_bytes, uint64_t *value) {
    if (cursor_left(cursor) < most_bytes)
        return false;
    const uint8_t *bytes = cursor->bytes + cursor->offset;
    *value = 0;
    for (size_t i = 0; i < most_bytes; i++) {
        *value |= (uint64_t)(bytes[i] & 0x7f) << 7 * i;
        if (bytes[i] < 0x80) {
            cursor->offset += i + 1;
            return true;
        }
    }
    return false;
}

static inline uint64_t cursor_varint(struct cursor *cursor) {
    uint64_t value;
    return cursor_short_varint(cursor, 8, &value)
               ? value
               : cursor_varint_up_to(cursor, UINT64_MAX, "a number exceeds 64 bits");
}

static inline uint32_t cursor_varint32(struct cursor *cursor) {
    uint64_t value;
    return (uint32_t)(cursor_short_varint(cursor, 4, &value)
                          ? value
                          : cursor_varint_up_to(cursor, UINT32_MAX, "a number exceeds 32 bits"));
}

// A varint that counts items of at least `item_size` bytes each. It fails if they cannot fit in
// what is left, so the result is safe to allocate for.
size_t cursor_count(struct cursor *cursor, size_t item_size);

// Records the caller's own objection, unless there is an earlier one.
void cursor_fail(struct cursor *cursor, const char *problem);
// False, with "byte N: PROBLEM", if anything failed.
bool cursor_check(const struct cursor *cursor, struct error *error);

#endif
