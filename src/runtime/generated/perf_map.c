#include "runtime/generated/announcement.h"

#include <string.h>

static bool is_blank(uint8_t byte) {
    return byte == ' ' || byte == '\t';
}

static const uint8_t *skip_blanks(const uint8_t *at, const uint8_t *end) {
    while (at < end && is_blank(*at))
        at++;
    return at;
}

static int digit_value(uint8_t byte) {
    int lower = byte | 0x20;
    return byte >= '0' && byte <= '9'     ? byte - '0'
           : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10
                                          : -1;
}

// Takes a hexadecimal number and the blanks after it.
static bool take_number(const uint8_t **text, const uint8_t *end, uint64_t *value) {
    const uint8_t *at = *text;
    if (end - at > 2 && at[0] == '0' && (at[1] | 0x20) == 'x')
        at += 2;
    const uint8_t *first = at;
    for (*value = 0; at < end && digit_value(*at) >= 0 && *value >> 60 == 0; at++)
        *value = *value << 4 | (uint64_t)digit_value(*at);
    *text = skip_blanks(at, end);
    return at > first && *text > at;
}

static void parse_line(const uint8_t *at, const uint8_t *end, announcement_taker *take) {
    struct announcement code = {0};
    at = skip_blanks(at, end);
    while (end > at && is_blank(end[-1]))
        end--;
    if (!take_number(&at, end, &code.start) || !take_number(&at, end, &code.size))
        return;
    code.name = (struct span){at, strnlen((const char *)at, (size_t)(end - at))};
    if (announcement_is_sound(&code))
        take(&code);
}

size_t perf_map_parse(struct span text, bool at_start, announcement_taker *take) {
    size_t done = at_start && text.size >= 3 && !memcmp(text.bytes, "\xef\xbb\xbf", 3) ? 3 : 0;
    for (size_t end = done; end < text.size; end++)
        if (text.bytes[end] == '\n' || text.bytes[end] == '\r') {
            parse_line(text.bytes + done, text.bytes + end, take);
            done = end + 1;
        }
    return done;
}
