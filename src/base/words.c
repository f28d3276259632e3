#include "base/words.h"

#include <math.h>
#include <stdlib.h>

#define LARGEST_NUMBER 1e40

char *trim(char *text) {
    text = skip_blanks(text);
    *before_blanks(text, text + strlen(text)) = '\0';
    return text;
}

bool ends_with(const char *text, const char *suffix) {
    size_t size = strlen(text), suffix_size = strlen(suffix);
    return size >= suffix_size && !strcmp(text + size - suffix_size, suffix);
}

bool take_hex(const char **text, uint64_t *value) {
    const char *start = skip_blanks(*text);
    start += start[0] == '0' && start[1] == 'x' ? 2 : 0;
    const char *next = start;
    uint64_t sum = 0;
    for (;; next++) {
        int letter = *next | 0x20;
        if (!is_digit(*next) && (letter < 'a' || letter > 'f'))
            break;
        sum = sum << 4 | (uint64_t)(is_digit(*next) ? *next - '0' : letter - 'a' + 10);
    }
    if (next == start || next - start > 16)
        return false;
    *value = sum;
    *text = next;
    return true;
}

bool take_number(const char **text, double *value) {
    const char *start = skip_blanks(*text), *digits = start + (*start == '-' || *start == '+');
    if (!is_digit(digits[*digits == '.']) || (digits[0] == '0' && (digits[1] | 0x20) == 'x'))
        return false;
    char *end;
    double number = strtod(start, &end);
    if (!(fabs(number) <= LARGEST_NUMBER))
        return false;
    *value = number;
    *text = end;
    return true;
}

bool is_number(const char *text, double *value) {
    return take_number(&text, value) && !*skip_blanks(text);
}
