// Small steps through a line of text. Each `take` moves past what it took, and only on success.
#ifndef NESTPROF_BASE_WORDS_H
#define NESTPROF_BASE_WORDS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define DIGITS "0123456789"

static inline bool is_blank(char character) {
    return character == ' ' || character == '\t';
}

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static inline char *skip_blanks(const char *text) {
    while (is_blank(*text))
        text++;
    return (char *)text;
}

// These go back from `end`, but not past the start of the text.
static inline char *before_blanks(const char *text, const char *end) {
    while (end > text && is_blank(end[-1]))
        end--;
    return (char *)end;
}

static inline char *before_word(const char *text, const char *end) {
    while (end > text && !is_blank(end[-1]))
        end--;
    return (char *)end;
}

char *trim(char *text); // both ends, in place
bool ends_with(const char *text, const char *suffix);

// These skip blanks first.
bool take_hex(const char **text, uint64_t *value);  // with or without "0x"
bool take_number(const char **text, double *value); // decimal and finite

static inline bool take_text(const char **text, const char *expected) {
    const char *start = skip_blanks(*text);
    size_t size = strlen(expected);
    if (strncmp(start, expected, size) != 0)
        return false;
    *text = start + size;
    return true;
}

static inline bool take_integer(const char **text, uint64_t *value) {
    const char *start = skip_blanks(*text), *next = start;
    uint64_t sum = 0;
    for (; is_digit(*next); next++)
        if (__builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, (uint64_t)(*next - '0'), &sum))
            return false;
    if (next == start)
        return false;
    *value = sum;
    *text = next;
    return true;
}

bool is_number(const char *text, double *value); // and nothing else but blanks

#endif
