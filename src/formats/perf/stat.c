// The counters of `perf stat`, as text in any locale or as CSV.
#include "base/text.h"
#include "formats/foreign.h"

#include <math.h>

#define BANNER "Performance counter stats for"

enum {
    MOST_FIELDS = 12,
    MOST_COUNTERS = 5000
};

struct reading {
    const char *event, *unit;
    double value; // NAN when it was not counted
};

static bool take_absence(const char **text) {
    return take_text(text, "<not supported>") || take_text(text, "<not counted>");
}

// Only a count has exactly three digits after its last separator, except that seconds may too.
static bool take_local_number(const char **text, double *value) {
    const char *next = skip_blanks(*text);
    char digits[48];
    size_t size = 0, last_group = 0;
    for (; size + 2 < sizeof digits && *next && !is_blank(*next); next++) {
        if (is_digit(*next))
            digits[size++] = *next;
        else if (size && (strchr(",.'", *next) || (unsigned char)*next >= 0x80))
            last_group = size;
        else
            return false;
    }
    digits[size] = '\0';
    const char *after = skip_blanks(next);
    bool fraction = last_group && (size - last_group != 3 || text_starts_with(after, "seconds") ||
                                   text_starts_with(after, "+-"));
    if (!is_number(digits, value))
        return false;
    *value /= fraction ? pow(10, (double)(size - last_group)) : 1;
    *text = next;
    return true;
}

static bool parse_text(char *text, struct reading *reading) {
    const char *rest = text;
    double ignored;
    reading->value = NAN;
    if (!take_absence(&rest) && !take_local_number(&rest, &reading->value))
        return false;
    if (take_text(&rest, "+-"))
        take_local_number(&rest, &ignored);
    char *first = skip_blanks(rest);
    bool old_milliseconds = strstr(first, "(msec)");
    first[strcspn(first, "#(")] = '\0';
    first = trim(first);
    char *second = first + strcspn(first, " ");
    if (*second)
        *second++ = '\0';
    reading->event = *second ? skip_blanks(second) : first;
    reading->unit = *second ? first : old_milliseconds ? "msec" : "";
    return *reading->event;
}

static bool parse_csv(char *text, struct reading *reading) {
    const char *separators = strchr(text, ';') ? ";" : strchr(text, '\t') ? "\t" : ",";
    char *fields[MOST_FIELDS] = {text}, **field = fields;
    size_t count = 0;
    while (text && count < MOST_FIELDS) {
        char *next = trim(strsep(&text, separators));
        size_t size = strlen(next);
        if (size >= 2 && next[0] == '"' && next[size - 1] == '"')
            (next++)[size - 1] = '\0';
        for (char *comma = next; is_digit(*next) && (comma = strchr(comma, ','));)
            *comma = '.';
        fields[count++] = next;
    }
    double number;
    // With -I, a time comes first.
    if (count > 1 && strchr(fields[0], '.') &&
        (is_number(fields[1], &number) || fields[1][0] == '<')) {
        field++;
        count--;
    }
    const char *value = field[0];
    reading->value = NAN;
    if (count < 5 || !(take_absence(&value) || is_number(value, &reading->value)) ||
        is_number(field[1], &number) || !*field[2] || is_number(field[2], &number))
        return false;
    reading->unit = field[1];
    reading->event = field[2];
    size_t running = ends_with(field[3], "%") ? 4 : 3;
    return count > running + 1 && is_number(field[running], &number) &&
           is_number(field[running + 1], &number) && number <= 100;
}

static bool recognise(const struct preview *preview) {
    size_t rows = 0;
    for (size_t i = 0; i < preview->lines.count; i++) {
        struct reading reading;
        const struct line *line = &preview->lines.items[i];
        if (strstr(line->text, BANNER))
            return true;
        char *copy = copy_text(line->size < 300 ? line->text : "");
        rows += parse_csv(copy, &reading);
        free(copy);
    }
    return rows && (rows >= 3 || preview->lines.count < 20);
}

static void add_reading(struct profile *profile, struct reading reading) {
    bool is_clock = text_starts_with(reading.event, "task-clock") ||
                    text_starts_with(reading.event, "cpu-clock");
    double scale = !strncasecmp(reading.unit, "msec", 4)                         ? 1e-3
                   : !strcmp(reading.unit, "ns") || (is_clock && !*reading.unit) ? 1e-9
                                                                                 : 1;
    const char *unit = scale != 1 ? "seconds" : *reading.unit ? reading.unit : "count";
    double before = profile_counter(profile, reading.event), value = reading.value * scale;
    profile_set_counter(profile, reading.event, unit,
                        isnan(before) ? value : before + (isnan(value) ? 0 : value));
    if (text_starts_with(reading.event, "task-clock") && scale != 1)
        profile->ranks.items[0].cpu = profile_counter(profile, reading.event);
    if (!strcmp(reading.event, "time elapsed"))
        profile->ranks.items[0].wall = profile_counter(profile, reading.event);
}

static void read_banner(struct profile *profile, char *banner) {
    char *open = strchr(banner, '\''), *close = strrchr(banner, '\'');
    if (open && close > open) {
        *close = '\0';
        profile_set_fact(profile, FACT_COMMAND, open + 1);
    }
}

static struct profile *read_stat(struct input *input, struct error *error) {
    struct profile *profile = foreign_profile("perf-stat");
    struct strays strays = {0};
    size_t banners = 0;
    bool valid = true, elapsed = false;
    struct line line = {0};
    while (valid && input_line(input, &line)) {
        struct reading reading;
        char *banner = strstr(line.text, BANNER);
        // From here on, a line that is no counter is worth a warning.
        strays.after_data |= text_starts_with(line.text, "# started on") && line.rank < 0;
        if (banner) {
            read_banner(profile, banner);
            elapsed = false;
            if (banners++)
                profile_warn(profile,
                             "The file has several reports of perf stat, which are added up.");
            valid = strays_note_data(&strays, &line, error);
        } else if (banners ? parse_text(line.text, &reading) : parse_csv(line.text, &reading)) {
            bool in_seconds = !strcmp(reading.unit, "seconds");
            if ((elapsed && !in_seconds) || (banners && line.unfinished && !elapsed && !in_seconds))
                continue;
            elapsed |= in_seconds;
            add_reading(profile, reading);
            valid = profile->counters.count > MOST_COUNTERS
                        ? fail_at_line(error, &line, "there are over %d counters", MOST_COUNTERS)
                        : strays_note_data(&strays, &line, error);
        } else if (*skip_blanks(line.text) != '#') {
            strays_add(&strays, &line);
        }
    }
    if (banners && !elapsed)
        foreign_cut_short(profile, "line", line.number);
    strays_warn(&strays, profile);
    return foreign_result(profile, valid);
}

const struct reader reader_perf_stat = {
    .name = "perf-stat", .recognise = recognise, .read = read_stat, .anywhere = true};
