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

const uint8_t *cursor_bytes(struct cursor *cursor, size_t size); // NULL on failure
uint8_t cursor_u8(struct cursor *cursor);
uint32_t cursor_u32(struct cursor *cursor);
uint64_t cursor_u64(struct cursor *cursor);
uint64_t cursor_varint(struct cursor *cursor); // unsigned LEB128
uint32_t cursor_varint32(struct cursor *cursor);
const char *cursor_text(struct cursor *cursor); // up to and past a NUL; "" on failure

// A varint that counts items of at least `item_size` bytes each. It fails if they cannot fit in
// what is left, so the result is safe to allocate for.
size_t cursor_count(struct cursor *cursor, size_t item_size);

// Records the caller's own objection, unless there is an earlier one.
void cursor_fail(struct cursor *cursor, const char *problem);
// False, with "byte N: PROBLEM", if anything failed.
bool cursor_check(const struct cursor *cursor, struct error *error);

#endif
