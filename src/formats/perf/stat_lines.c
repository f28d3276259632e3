#include "formats/perf/stat_lines.h"

#include "base/text.h"
#include "base/words.h"
#include "formats/csv_line.h"

#include <math.h>

static const struct reading no_reading = {
    .event = "", .unit = "", .detail = "", .place = "", .time = NAN, .value = NAN, .running = 100};

static bool take_absence(const char **text) {
    return take_text(text, "<not supported>") || take_text(text, "<not counted>");
}

// "S0", "S0-D0-L3-ID0", "N1" and their like, after which comes a number of CPUs.
static bool is_group_of_cpus(const char *word, size_t size) {
    return (*word == 'S' || *word == 'N') && is_digit(word[1]) &&
           strspn(word, DIGITS "SNDCLI-") >= size;
}

// Also "CPU3", and a thread's "name-id".
static bool is_place(const char *word, size_t size) {
    size_t stem = size;
    while (stem && is_digit(word[stem - 1]))
        stem--;
    return stem && stem < size &&
           (word[stem - 1] == '-' || (stem == 3 && !strncmp(word, "CPU", 3)) ||
            is_group_of_cpus(word, size));
}

static bool is_spaced_group(const char *text) {
    return *text == ' ' && strspn(text + 1, DIGITS) == 3;
}

// Locales group digits by three or four, and only seconds have that many decimals.
static bool take_local_number(const char **text, double *value) {
    const char *next = skip_blanks(*text);
    char digits[48];
    size_t size = 0, last_group = 0;
    for (; *next && (!is_blank(*next) || is_spaced_group(next)); next++) {
        if (is_digit(*next) && size + 1 < sizeof digits)
            digits[size++] = *next;
        else if (size && (strchr(",.' ", *next) || (unsigned char)*next >= 0x80))
            last_group = size;
        else
            return false;
    }
    digits[size] = '\0';
    const char *after = skip_blanks(next);
    size_t decimals = last_group ? size - last_group : 0;
    bool fraction = (decimals != 3 && decimals != 4) || *digits == '0' ||
                    text_starts_with(after, "seconds") || text_starts_with(after, "+-");
    if (!is_number(digits, value))
        return false;
    *value /= fraction ? pow(10, (double)decimals) : 1;
    *text = next;
    return true;
}

static bool starts_with_value(const char *text) {
    double value;
    return take_absence(&text) || take_local_number(&text, &value);
}

// An interval's time has a point and nine decimals in every locale.
static char *skip_time(char *text, struct reading *reading) {
    const char *point = text + strspn(text, DIGITS), *rest = text;
    if (point == text || *point != '.' || strspn(point + 1, DIGITS) != 9)
        return text;
    char *after = skip_blanks(point + 10);
    if (text_starts_with(after, "seconds") || text_starts_with(after, "+-"))
        return text;
    take_number(&rest, &reading->time);
    return after;
}

// A thread's name may hold blanks.
static char *skip_place(char *text, struct reading *reading) {
    for (char *word = text, *end; *word; word = skip_blanks(end)) {
        end = word + strcspn(word, " \t");
        size_t size = (size_t)(end - word);
        if (!is_place(word, size) || !starts_with_value(end))
            continue;
        char *value = skip_blanks(end), *after_cpus = value + strspn(value, DIGITS);
        bool has_cpus =
            is_group_of_cpus(word, size) && is_blank(*after_cpus) && starts_with_value(after_cpus);
        *end = '\0';
        reading->place = text;
        return has_cpus ? after_cpus : value;
    }
    return text;
}

static char *cut_word(char *text) {
    char *end = text + strcspn(text, " \t");
    if (*end)
        *end++ = '\0';
    return skip_blanks(end);
}

// The unit's column starts one blank after the value.
static void parse_names(char *text, struct reading *reading) {
    char *first = trim(text), *second = cut_word(first);
    bool has_unit = *second && *second != '[' &&
                    (first == text + 1 || !strcmp(first, "msec") || !strcmp(first, "seconds"));
    reading->unit = has_unit ? first : reading->unit;
    reading->event = has_unit ? second : first;
    if (strcmp(reading->unit, "seconds") != 0)
        reading->detail = has_unit ? cut_word(second) : second;
}

// "(54.21%)" ends the line, and in old releases "[54.21%]".
static void cut_running(char *text, struct reading *reading) {
    char *open = strrchr(text, ends_with(text, "%]") ? '[' : '(');
    if (!open || !(ends_with(text, "%]") || ends_with(text, "%)")))
        return;
    text[strlen(text) - 2] = *open = '\0';
    csv_number(open + 1, ';', &reading->running);
}

// Or the bar of --table. A thread's name can have the sign too, as in "GC Thread#0".
static char *find_comment(char *text) {
    char *sign = strchr(text, '#');
    while (sign && sign[1] && sign[1] != ' ' && sign[1] != '#')
        sign = strchr(sign + 1, '#');
    return sign;
}

enum stat_line parse_stat_text(char *text, struct reading *reading) {
    *reading = no_reading;
    text = trim(text);
    cut_running(text, reading);
    char *comment = find_comment(text);
    if (strstr(text, "(msec)"))
        reading->unit = "msec";
    if (comment)
        *comment = '\0';
    text = skip_time(text, reading);
    if (!starts_with_value(text))
        text = skip_place(text, reading);
    const char *rest = text;
    double ignored;
    if (!take_absence(&rest) && !take_local_number(&rest, &reading->value))
        return comment && !is_digit(*text) ? STAT_DERIVED
               : isnan(reading->time)      ? STAT_OTHER
                                           : STAT_DAMAGED;
    if (take_text(&rest, "+-"))
        take_local_number(&rest, &ignored);
    text += rest - text;
    text[strcspn(text, "(")] = '\0';
    parse_names(text, reading);
    return *reading->event ? STAT_READING : comment ? STAT_DERIVED : STAT_OTHER;
}

struct fields {
    char **next, **end;
    char separator;
};

static const char *peek(const struct fields *fields, long ahead) {
    return fields->end - fields->next > ahead ? fields->next[ahead] : "";
}

static const char *take_field(struct fields *fields) {
    return fields->next < fields->end ? trim(*fields->next++) : "";
}

// Undoes the cut after the next field, where the separator was part of it.
static bool rejoin(struct fields *fields) {
    if (fields->end - fields->next < 2)
        return false;
    char *cut = fields->next[0] + strlen(fields->next[0]);
    if (cut + 1 != fields->next[1])
        return false;
    *cut = fields->separator;
    fields->next[1] = fields->next[0];
    fields->next++;
    return true;
}

// With -x, a decimal comma is not quoted. Two decimals follow it, and in old releases six.
static void rejoin_decimals(struct fields *fields) {
    const char *whole = peek(fields, 0), *decimals = peek(fields, 1);
    size_t count = strspn(decimals, DIGITS);
    if (fields->separator == ',' && *whole && !whole[strspn(whole, DIGITS)] &&
        (count == 2 || count == 6) && (!decimals[count] || decimals[count] == '%'))
        rejoin(fields);
}

static bool take_decimal(struct fields *fields, double *value) {
    rejoin_decimals(fields);
    return csv_number(take_field(fields), fields->separator, value) == CSV_NUMBER;
}

static bool is_place_field(const char *field) {
    return is_place(field, strlen(field));
}

static void take_time_and_place(struct fields *fields, struct reading *reading) {
    const char *first = peek(fields, 0), *second = peek(fields, 1);
    if (!strcmp(first, "summary") ||
        (strchr(first, '.') &&
         ((!*second && !*peek(fields, 2)) || starts_with_value(second) || is_place_field(second)) &&
         is_number(first, &reading->time)))
        take_field(fields);
    if (!is_place_field(peek(fields, 0)))
        return;
    reading->place = take_field(fields);
    if (is_group_of_cpus(reading->place, strlen(reading->place)) &&
        (starts_with_value(peek(fields, 1)) || (!*peek(fields, 1) && !*peek(fields, 2))))
        take_field(fields);
}

// Commas are not quoted in "cpu/event=0x3c,umask=0/" either.
static const char *take_event(struct fields *fields) {
    const char *event = peek(fields, 0), *slash = strchr(event, '/');
    while (slash && !text_starts_with(event, "mem:") && !strchr(slash + 1, '/') && rejoin(fields))
        continue;
    return take_field(fields);
}

static enum stat_line parse_fields(struct fields *fields, struct reading *reading) {
    take_time_and_place(fields, reading);
    const char *value = peek(fields, 0);
    if (!*value && !*peek(fields, 1) && !*peek(fields, 2))
        return STAT_DERIVED;
    if (take_absence(&value))
        take_field(fields);
    else if (!take_decimal(fields, &reading->value))
        return STAT_DAMAGED;
    reading->unit = take_field(fields);
    reading->event = take_event(fields);
    if (!is_digit(*peek(fields, 0)))
        reading->detail = take_field(fields);
    // With -r, the variation comes before the time for which it ran.
    if (strchr(peek(fields, 1), '%'))
        rejoin_decimals(fields);
    if (strchr(peek(fields, 0), '%'))
        take_field(fields);
    double number;
    bool whole = *reading->event && !is_number(reading->unit, &number) &&
                 !is_number(reading->event, &number) && is_number(take_field(fields), &number) &&
                 take_decimal(fields, &reading->running) && reading->running <= 100;
    return whole ? STAT_READING : STAT_DAMAGED;
}

// The first of the usual ones that parts five fields or more; else NUL.
static char separator_of(const char *text) {
    for (const char *separator = ";\t|,"; *separator; separator++) {
        size_t count = 0;
        for (const char *next = text; (next = strchr(next, *separator)); next++)
            if (++count == 4)
                return *separator;
    }
    return '\0';
}

enum stat_line parse_stat_csv(char *text, struct reading *reading) {
    *reading = no_reading;
    char separator = separator_of(text);
    if (!separator)
        return STAT_OTHER;
    struct csv_fields all = {0};
    csv_split(text, separator, &all);
    struct fields fields = {all.list.items, all.list.items + all.list.count, separator};
    enum stat_line kind = parse_fields(&fields, reading);
    VECTOR_FREE(all.list);
    return kind;
}

static void note_member(const char *key, const char *value, struct reading *reading) {
    static const char *const places[] = {"cpu",    "core", "cache", "cluster",
                                         "socket", "die",  "node",  "thread"};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (!strcmp(key, places[i]))
            reading->place = value;
    if (!strcmp(key, "event"))
        reading->event = value;
    else if (!strcmp(key, "unit"))
        reading->unit = value;
    else if (!strcmp(key, "cgroup"))
        reading->detail = value;
    else if (!strcmp(key, "interval"))
        csv_number(value, ';', &reading->time);
    else if (!strcmp(key, "pcnt-running"))
        csv_number(value, ';', &reading->running);
}

// Returns the text up to the next quote, and moves past that; or NULL.
static char *take_quoted(char **text) {
    char *start = *text, *quote = strchr(start, '"');
    if (!quote)
        return NULL;
    *quote = '\0';
    *text = quote + 1;
    return start;
}

// A JSON parser would refuse much of it: perf writes decimal commas, and leaves out some commas
// and braces.
enum stat_line parse_stat_json(char *text, struct reading *reading) {
    *reading = no_reading;
    if (!strstr(text, "\"counter-value\""))
        return strstr(text, "\"metric-value\"") ? STAT_DERIVED : STAT_OTHER;
    bool has_value = false;
    take_quoted(&text);
    for (char *key; (key = take_quoted(&text));) {
        char *value = text + strspn(text, " :");
        if (*value == '"') {
            text = value + 1;
            if (!(value = take_quoted(&text)))
                break;
            take_quoted(&text);
        } else {
            take_quoted(&text);
            size_t size = strspn(value, DIGITS ".,");
            value[size - (size && value[size - 1] == ',')] = '\0';
        }
        const char *rest = value;
        if (!strcmp(key, "counter-value"))
            has_value =
                take_absence(&rest) || csv_number(value, ';', &reading->value) == CSV_NUMBER;
        note_member(key, value, reading);
    }
    return has_value && *reading->event ? STAT_READING : STAT_DAMAGED;
}
