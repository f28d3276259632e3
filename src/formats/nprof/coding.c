#include "formats/nprof/coding.h"

#include <endian.h>
#include <math.h>
#include <string.h>

// Even codes are whole numbers.
enum {
    CODE_UNKNOWN = 1,
    CODE_DOUBLE = 3
};

static uint64_t zigzag(int64_t value) {
    return value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1;
}

static int64_t unzigzag(uint64_t code) {
    return (int64_t)(code & 1 ? ~(code >> 1) : code >> 1);
}

static bool is_whole(double value) {
    return fabs(value) < 0x1p62 && value == (double)(int64_t)value &&
           !(value == 0 && signbit(value));
}

void encode_number(struct buffer *out, double value) {
    if (is_whole(value)) {
        buffer_add_varint(out, zigzag((int64_t)value) << 1);
    } else if (isnan(value)) {
        buffer_add_varint(out, CODE_UNKNOWN);
    } else {
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        bits = htole64(bits);
        buffer_add_varint(out, CODE_DOUBLE);
        buffer_add(out, &bits, sizeof bits);
    }
}

double decode_number(struct cursor *in) {
    uint64_t code = cursor_varint(in);
    if (code % 2 == 0)
        return (double)unzigzag(code >> 1);
    double value = NAN;
    if (code == CODE_DOUBLE) {
        uint64_t bits = cursor_u64(in);
        memcpy(&value, &bits, sizeof value);
    } else if (code != CODE_UNKNOWN) {
        cursor_fail(in, "a number has an unknown code");
    }
    return value;
}

// The next code, if it has at most 8 bytes, as nearly all have. Lengths vary too much for a loop
// over the bytes to be predicted. Returns the length, or 0.
static inline size_t peek_code(const uint8_t *bytes, uint64_t *code) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    word = le64toh(word);
    uint64_t ends = ~word & 0x8080808080808080U;
    word &= ends ^ (ends - 1);
    word = (word & 0x007f007f007f007fU) | (word & 0x7f007f007f007f00U) >> 1;
    word = (word & 0x00003fff00003fffU) | (word & 0x3fff00003fff0000U) >> 2;
    *code = (word & 0x000000000fffffffU) | (word & 0x0fffffff00000000U) >> 4;
    return ends ? (size_t)__builtin_ctzll(ends) / 8 + 1 : 0;
}

// Counts of samples come in long runs of one byte each. Returns how many it took: 8, or none.
static inline size_t take_small_run(const uint8_t *bytes, char *next, size_t step) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    if (word & 0x8383838383838383U)
        return 0;
    for (size_t i = 0; i < sizeof word; i++)
        *(double *)(void *)(next + i * step) = bytes[i] >> 2;
    return sizeof word;
}

void decode_numbers(struct cursor *in, void *first, size_t count, size_t step) {
    char *next = first;
    while (count) {
        const uint8_t *at = in->bytes + in->offset, *end = at + cursor_left(in);
        uint64_t code;
        for (size_t size, taken; count >= 8 && end - at >= 8;
             at += size, next += taken * step, count -= taken) {
            if ((size = taken = take_small_run(at, next, step)))
                continue;
            if (!(size = peek_code(at, &code)) || code % 2)
                break;
            *(double *)(void *)next = (double)unzigzag(code >> 1);
            taken = 1;
        }
        in->offset = (size_t)(at - in->bytes);
        if (count) {
            *(double *)(void *)next = decode_number(in);
            next += step;
            count--;
        }
    }
}

static size_t field_size(char field) {
    return field == 'n' ? sizeof(double) : sizeof(uint32_t);
}

static size_t round_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

static size_t field_offset(const char *fields, size_t field) {
    size_t offset = 0;
    for (size_t i = 0; i < field; i++)
        offset = round_up(offset + field_size(fields[i]), field_size(fields[i + 1]));
    return offset;
}

static size_t record_size(const char *fields) {
    return round_up(field_offset(fields, strlen(fields)),
                    field_size(strchr(fields, 'n') ? 'n' : 'i'));
}

void encode_records(struct buffer *out, const char *fields, const void *records, size_t count) {
    size_t size = record_size(fields);
    buffer_add_varint(out, count);
    for (size_t field = 0; field < strcspn(fields, "-"); field++) {
        size_t offset = field_offset(fields, field);
        uint32_t previous = 0;
        for (size_t i = 0; i < count; i++) {
            const void *value = (const char *)records + i * size + offset;
            if (fields[field] == 'n') {
                encode_number(out, *(const double *)value);
            } else {
                buffer_add_varint(out, zigzag((int32_t)(*(const uint32_t *)value - previous)));
                previous = *(const uint32_t *)value;
            }
        }
    }
}

void *decode_records(struct cursor *in, const char *fields, size_t *count) {
    size_t size = record_size(fields);
    *count = cursor_count(in, strcspn(fields, "-"));
    char *records = allocate(*count, size);
    for (size_t field = 0; field < strcspn(fields, "-"); field++) {
        size_t offset = field_offset(fields, field);
        uint32_t previous = 0;
        if (fields[field] == 'n')
            decode_numbers(in, records + offset, *count, size);
        else
            for (size_t i = 0; i < *count; i++)
                *(uint32_t *)(void *)(records + i * size + offset) = previous +=
                    (uint32_t)unzigzag(cursor_varint32(in));
    }
    return records;
}
