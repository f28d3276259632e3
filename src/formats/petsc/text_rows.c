#include "formats/petsc/text_rows.h"

#include "formats/words.h"

#include <stdlib.h>

#define DIGITS "0123456789"

// The size of "1.2345e-03" at the text, or 0. An exponent has exactly two digits.
static size_t exponential_size(const char *text) {
    if (!is_digit(text[0]) || text[1] != '.')
        return 0;
    size_t size = 2 + strspn(text + 2, DIGITS);
    bool valid = size < 20 && text[size] == 'e' &&
                 (text[size + 1] == '+' || text[size + 1] == '-') && is_digit(text[size + 2]) &&
                 is_digit(text[size + 3]);
    return valid ? size + 4 : 0;
}

static bool take_exponential(const char **text, double *value) {
    char number[32] = "";
    const char *start = skip_blanks(*text);
    size_t size = exponential_size(start);
    memcpy(number, start, size);
    *text = start + size;
    return is_number(number, value);
}

static bool take_extreme(const char **text, struct extreme *extreme) {
    return take_exponential(text, &extreme->max) && take_number(text, &extreme->ratio);
}

static char *start_of_word(const char *text, char *end) {
    while (end > text && is_blank(end[-1]))
        end--;
    while (end > text && (is_digit(end[-1]) || end[-1] == '.'))
        end--;
    return end;
}

// Reads the count and its ratio backwards from the time. Returns where the name ends, or NULL.
static char *take_calls(char *text, char *time, struct extreme *calls) {
    char *ratio = start_of_word(text, time), *point = strchr(ratio, '.');
    if (ratio == text || point >= time)
        return NULL;
    // In older releases a ratio of 10 or more touches the count.
    bool touches =
        point - ratio > 2 && (point - ratio > 3 || !is_digit(*start_of_word(text, ratio)));
    char *count = touches ? ratio : start_of_word(text, ratio);
    ratio = touches ? point - 2 : ratio;
    if (count == text || !is_digit(*count) || !is_blank(count[-1]))
        return NULL;
    calls->ratio = strtod(ratio, NULL);
    calls->max = 0;
    for (const char *digit = count; digit < ratio && digit < count + 20 && is_digit(*digit);
         digit++)
        calls->max = 10 * calls->max + (*digit - '0');
    return count;
}

bool parse_event_row(char *text, struct event_row *row) {
    for (char *time = text; (time = strchr(time, ' '));) {
        const char *next = ++time;
        if (!exponential_size(time))
            continue;
        char *name_end = take_calls(text, time, &row->calls);
        if (!name_end || !take_extreme(&next, &row->time) || !take_extreme(&next, &row->flops) ||
            !take_exponential(&next, &row->messages) ||
            !take_exponential(&next, &row->message_length) ||
            !take_exponential(&next, &row->reductions))
            return false;
        *name_end = '\0';
        return true;
    }
    return false;
}

static bool take_with_percent(const char **text, double *value) {
    double percent;
    return take_exponential(text, value) && take_number(text, &percent) && take_text(text, "%");
}

char *parse_stage_row(char *text, struct stage_row *row) {
    const char *next = text;
    uint64_t number;
    char *end = strrchr(text, ':');
    if (!take_integer(&next, &number) || *next != ':' || end == next)
        return NULL;
    char *name = text + (next - text) + 1;
    next = end + 1;
    if (!take_with_percent(&next, &row->time) || !take_with_percent(&next, &row->flops) ||
        !take_with_percent(&next, &row->messages) ||
        !take_with_percent(&next, &row->message_length) ||
        !take_with_percent(&next, &row->reductions))
        return NULL;
    *end = '\0';
    return name;
}
