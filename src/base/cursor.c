#include "base/cursor.h"

#include <endian.h>
#include <string.h>

static const char ends_early[] = "the data ends too early";

void cursor_fail(struct cursor *cursor, const char *problem) {
    if (!cursor->problem)
        cursor->problem = problem;
}

bool cursor_check(const struct cursor *cursor, struct error *error) {
    return !cursor->problem || fail(error, "byte %zu: %s", cursor->offset, cursor->problem);
}

const uint8_t *cursor_bytes(struct cursor *cursor, size_t size) {
    if (size > cursor_left(cursor))
        cursor_fail(cursor, ends_early);
    if (cursor->problem)
        return NULL;
    cursor->offset += size;
    return cursor->bytes + cursor->offset - size;
}

void cursor_copy(struct cursor *cursor, void *bytes, size_t size) {
    const uint8_t *source = cursor_bytes(cursor, size);
    if (source)
        memcpy(bytes, source, size);
    else
        memset(bytes, 0, size);
}

static uint64_t fixed(struct cursor *cursor, size_t size) {
    uint64_t value = 0;
    cursor_copy(cursor, &value, size);
    return le64toh(value);
}

uint8_t cursor_u8(struct cursor *cursor) {
    return (uint8_t)fixed(cursor, 1);
}

uint32_t cursor_u32(struct cursor *cursor) {
    return (uint32_t)fixed(cursor, 4);
}

uint64_t cursor_u64(struct cursor *cursor) {
    return fixed(cursor, 8);
}

uint64_t cursor_varint_up_to(struct cursor *cursor, uint64_t most, const char *too_large) {
    uint64_t value = 0;
    size_t left = cursor_left(cursor);
    for (size_t i = 0; i < left; i++) {
        uint8_t byte = cursor->bytes[cursor->offset + i];
        value |= (uint64_t)(byte & 0x7f) << 7 * i;
        if ((i == 9 && byte > 1) || value > most) {
            cursor_fail(cursor, too_large);
            return 0;
        }
        if (byte < 0x80) {
            cursor->offset += i + 1;
            return value;
        }
    }
    cursor_fail(cursor, ends_early);
    return 0;
}

size_t cursor_count(struct cursor *cursor, size_t item_size) {
    size_t left = cursor_left(cursor);
    return cursor_varint_up_to(cursor, left ? (left - 1) / item_size : 0,
                               "a count exceeds the data that follows");
}

const char *cursor_text(struct cursor *cursor) {
    size_t left = cursor_left(cursor);
    size_t size = left ? strnlen((const char *)cursor->bytes + cursor->offset, left) : 0;
    const uint8_t *text = cursor_bytes(cursor, size + 1);
    return text ? (const char *)text : "";
}
