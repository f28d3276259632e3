#include "formats/petsc/text_rows.h"

#include "base/words.h"

#include <math.h>
#include <stdlib.h>

// A row starts with the name, a blank and the count. Either may outgrow its width.
enum {
    NAME_WIDTH = 16,
    COUNT_WIDTH = 7,
    MOST_COUNT_DIGITS = 10, // of an int
};

// The size of "1.2345e-03" at the text, or 0. The next number may touch the exponent.
static size_t exponential_size(const char *text, struct row_style style) {
    if (!is_digit(text[0]) || text[1] != '.')
        return 0;
    size_t size = 2 + strspn(text + 2, DIGITS), exponent = style.long_exponents ? 3 : 2;
    bool valid = size < 20 && text[size] == 'e' &&
                 (text[size + 1] == '+' || text[size + 1] == '-') &&
                 strspn(text + size + 2, DIGITS) >= exponent;
    return valid ? size + 2 + exponent : 0;
}

static bool take_unknown(const char **text, double *value) {
    if (!take_text(text, "n/a") && !take_text(text, "nan") && !take_text(text, "-nan"))
        return false;
    *value = NAN;
    return true;
}

static bool take_exponential(const char **text, struct row_style style, double *value) {
    char number[32] = "";
    const char *start = skip_blanks(*text);
    size_t size = exponential_size(start, style);
    memcpy(number, start, size);
    *text = start + size;
    return size ? is_number(number, value) : take_unknown(text, value);
}

static bool take_plain(const char **text, double *value) {
    return take_number(text, value) || take_unknown(text, value);
}

static bool take_extreme(const char **text, struct row_style style, struct extreme *extreme) {
    return take_exponential(text, style, &extreme->max) && take_plain(text, &extreme->ratio);
}

static struct extreme calls_split_at(const char *count, const char *ratio) {
    struct extreme calls = {0, strtod(ratio, NULL)};
    for (; count < ratio; count++)
        calls.max = 10 * calls.max + (*count - '0');
    return calls;
}

// Whether some whole number of calls on another rank gives this ratio, to its one decimal.
static bool is_possible(struct extreme calls) {
    return floor(calls.max / (calls.ratio - 0.05)) >= fmax(calls.max / (calls.ratio + 0.05), 1);
}

// Older releases put no blank before a ratio of 10 or more. `digits` are those before the point.
static struct extreme split_calls(char *text, char *count, size_t digits) {
    size_t name = (size_t)(before_blanks(text, count) - text), start = (size_t)(count - text);
    size_t column_end = (name > NAME_WIDTH ? name : NAME_WIDTH) + 1 + COUNT_WIDTH;
    size_t width = column_end > start ? column_end - start : 0;
    if (width && width < COUNT_WIDTH && width + 2 <= digits)
        return calls_split_at(count, count + width);
    // The count fills its column and may have outgrown it, or the blanks have been changed.
    struct extreme found = {NAN, NAN};
    size_t possible = 0;
    for (size_t size = width == COUNT_WIDTH ? width : 1;
         size + 2 <= digits && size <= MOST_COUNT_DIGITS; size++) {
        struct extreme calls = calls_split_at(count, count + size);
        if (count[size] != '0' && is_possible(calls) && !possible++)
            found = calls;
    }
    return possible == 1 ? found : (struct extreme){NAN, NAN};
}

// Reads the count and its ratio backwards from the time. Returns where the name ends, or NULL.
static char *take_calls(char *text, char *time, struct extreme *calls) {
    char *end = before_blanks(text, time), *ratio = before_word(text, end);
    size_t digits = strspn(ratio, DIGITS);
    if (!digits || ratio + digits + 2 != end || ratio[digits] != '.' || !is_digit(end[-1]))
        return NULL;
    char *count_end = before_blanks(text, ratio), *count = before_word(text, count_end);
    const char *next = count;
    *calls = (struct extreme){.ratio = strtod(ratio, NULL)};
    bool is_count = count < count_end && take_number(&next, &calls->max) && next == count_end;
    // A number that ends the name stands further off, or is less than any count with this ratio.
    if (is_count && (digits == 1 || (count_end + 1 == ratio && calls->max >= calls->ratio))) {
        calls->max = calls->max < 0 ? NAN : calls->max; // the int has overflowed
        return count;
    }
    if (digits < 3)
        return NULL;
    *calls = split_calls(text, ratio, digits);
    return ratio;
}

// Reads the last words before `end`. Returns where they start; or `end`, with all unknown.
static char *take_last(const char *text, char *end, double *values, size_t count) {
    char *start = end;
    for (size_t i = count; i--;) {
        char *word_end = before_blanks(text, start);
        const char *next = start = before_word(text, word_end);
        if (start == text || !take_plain(&next, &values[i]) || next != word_end) {
            for (i = 0; i < count; i++)
                values[i] = NAN;
            return end;
        }
    }
    return start;
}

// The percentages that come first may touch, so the optional columns are counted from the right.
static void take_optional_columns(char *rest, struct row_style style, struct event_row *row) {
    char *end = rest + strlen(rest);
    bool has_gpu = strstr(rest, "e+") || strstr(rest, "e-");
    char *gpu = take_last(has_gpu ? rest : end, end, row->gpu, GPU_COLUMNS);
    take_last(style.has_memory ? rest : gpu, gpu, row->memory, MEMORY_COLUMNS);
}

bool parse_event_row(char *text, struct row_style style, struct event_row *row) {
    for (char *time = text; (time = strchr(time, ' '));) {
        const char *next = time = skip_blanks(time);
        if (!take_extreme(&next, style, &row->time) || !take_extreme(&next, style, &row->flops))
            continue;
        char *name_end = take_calls(text, time, &row->calls);
        if (!name_end)
            continue;
        // A mail program may have moved the rest to another line.
        row->messages = row->message_length = row->reductions = NAN;
        bool whole = take_exponential(&next, style, &row->messages) &&
                     take_exponential(&next, style, &row->message_length) &&
                     take_exponential(&next, style, &row->reductions);
        if (!whole && *next)
            return false;
        take_optional_columns(time + (next - time), style, row);
        *name_end = '\0';
        return true;
    }
    return false;
}

char *parse_stage_row(char *text, struct row_style style, struct stage_row *row) {
    const char *next = text;
    char *end = strrchr(text, ':');
    if (!take_integer(&next, &row->number) || *next != ':' || end == next)
        return NULL;
    char *name = text + (next - text) + 1;
    double percent;
    double *const columns[][2] = {{&row->time, &percent},
                                  {&row->flops, &percent},
                                  {&row->messages, &percent},
                                  {&row->message_length, &row->volume_percent},
                                  {&row->reductions, &percent}};
    next = end + 1;
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
        *columns[i][0] = *columns[i][1] = NAN;
        bool ended = i && !*skip_blanks(next);
        if (!ended && !take_exponential(&next, style, columns[i][0]))
            return NULL;
        if (*skip_blanks(next) && !(take_plain(&next, columns[i][1]) && take_text(&next, "%")))
            return NULL;
    }
    *end = '\0';
    return name;
}
