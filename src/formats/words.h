// Small steps through a line of text. Each `take` moves past what it took, and only on success.
#ifndef NESTPROF_FORMATS_WORDS_H
#define NESTPROF_FORMATS_WORDS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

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

char *trim(char *text); // both ends, in place
bool ends_with(const char *text, const char *suffix);

// These skip blanks first.
bool take_text(const char **text, const char *expected);
bool take_integer(const char **text, uint64_t *value);
bool take_hex(const char **text, uint64_t *value);  // with or without "0x"
bool take_number(const char **text, double *value); // decimal and finite

bool is_number(const char *text, double *value); // and nothing else but blanks

#endif
