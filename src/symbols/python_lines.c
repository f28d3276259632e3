#include "symbols/python_lines.h"

enum {
    UNIT_BYTES = 2,
    RANGE_WITHOUT_LINE = -128,
    ENTRY_MARK = 0x80,  // of the first byte of a location, and of no other
    FORM_ONE_LINE = 10, // this and the next two advance by 0, 1 and 2 lines
    FORM_NO_COLUMNS = 13,
    FORM_LONG = 14,
    VARINT_BITS = 6,
    VARINT_GOES_ON = 1 << VARINT_BITS,
};

// A module begins on line 0.
static uint32_t settled(int64_t line) {
    return line < 0 || line > INT32_MAX ? 0 : (uint32_t)line ?: 1;
}

static int signed_byte(struct cursor *table) {
    int byte = cursor_u8(table);
    return byte > INT8_MAX ? byte - 256 : byte;
}

uint32_t python_line_in_lnotab(struct cursor table, int32_t first_line, uint32_t index) {
    int64_t line = first_line;
    for (uint64_t start = 0; cursor_left(&table) >= 2; line += signed_byte(&table))
        if ((start += cursor_u8(&table)) > (uint64_t)index * UNIT_BYTES)
            break;
    return settled(line);
}

uint32_t python_line_in_ranges(struct cursor table, int32_t first_line, uint32_t index) {
    int64_t line = first_line;
    for (uint64_t end = 0; cursor_left(&table) >= 2;) {
        end += cursor_u8(&table);
        int step = signed_byte(&table);
        line += step == RANGE_WITHOUT_LINE ? 0 : step;
        if (end > (uint64_t)index * UNIT_BYTES)
            return settled(line);
    }
    return 0;
}

// The lowest bit is the sign.
static int64_t signed_varint(struct cursor *table) {
    int64_t value = 0;
    for (unsigned shift = 0; shift < 32; shift += VARINT_BITS) {
        uint8_t byte = cursor_u8(table);
        value |= (int64_t)(byte % VARINT_GOES_ON) << shift;
        if (!(byte & VARINT_GOES_ON))
            return value & 1 ? -(value >> 1) : value >> 1;
    }
    cursor_fail(table, "a number is too long");
    return 0;
}

uint32_t python_line_in_locations(struct cursor table, int32_t first_line, uint32_t index) {
    int64_t line = first_line;
    for (uint64_t end = 0; cursor_left(&table);) {
        uint8_t byte = cursor_u8(&table);
        if (!(byte & ENTRY_MARK))
            continue;
        int form = byte >> 3 & 15;
        if (form == FORM_NO_COLUMNS || form == FORM_LONG)
            line += signed_varint(&table);
        else if (form >= FORM_ONE_LINE && form < FORM_NO_COLUMNS)
            line += form - FORM_ONE_LINE;
        if ((end += (byte & 7U) + 1) > index)
            return table.problem ? 0 : settled(line);
    }
    return 0;
}
