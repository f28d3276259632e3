#include "runtime/unwind/reader.h"

bool reader_byte_outside(struct reader *reader, uintptr_t address, uint8_t *byte) {
    uintptr_t window = address - address % READER_WINDOW;
    if (reader->confined || window == 0)
        return false;
    if (window != reader->window_address) {
        bool copied = READS_IN_PLACE && !under_valgrind && range_holds(reader->lasting, address)
                          ? copy_probed(reader->window, window, READER_WINDOW)
                          : copy_checked(reader->window, window, READER_WINDOW);
        reader->window_address = copied ? window : 0;
        if (!copied)
            return false;
    }
    *byte = reader->window[address - window];
    return true;
}

bool reader_word_outside(struct reader *reader, uintptr_t address, uintptr_t *word) {
    struct cursor cursor = cursor_at(reader, address, sizeof *word);
    *word = cursor_unsigned(&cursor, sizeof *word);
    return !cursor.failed;
}

void cursor_skip(struct cursor *cursor, uint64_t size) {
    if (size > cursor->end - cursor->at)
        cursor->failed = true;
    else
        cursor->at += size;
}

struct cursor cursor_take(struct cursor *cursor, uint64_t size) {
    uintptr_t start = cursor->at;
    cursor_skip(cursor, size);
    return (struct cursor){cursor->reader, start, cursor->at, cursor->failed};
}

static inline uint8_t next_byte(struct cursor *cursor) {
    uint8_t byte;
    if (cursor_has_more(cursor) && reader_byte(cursor->reader, cursor->at++, &byte))
        return byte;
    cursor->failed = true;
    return 0;
}

uint64_t cursor_unsigned(struct cursor *cursor, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)next_byte(cursor) << 8 * i;
    return cursor->failed ? 0 : value;
}

static int64_t extend_sign(uint64_t value, size_t bits) {
    if (bits == 0 || bits >= 64)
        return (int64_t)value;
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return (int64_t)((value ^ sign) - sign);
}

int64_t cursor_signed(struct cursor *cursor, size_t size) {
    return extend_sign(cursor_unsigned(cursor, size), 8 * size);
}

uint64_t cursor_uleb(struct cursor *cursor) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = next_byte(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return cursor->failed ? 0 : value;
    }
    cursor->failed = true;
    return 0;
}

int64_t cursor_sleb(struct cursor *cursor) {
    uintptr_t start = cursor->at;
    uint64_t value = cursor_uleb(cursor);
    return extend_sign(value, 7 * (cursor->at - start));
}
