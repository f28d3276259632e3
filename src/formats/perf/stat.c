// The counters of `perf stat`, added up over its intervals and over CPUs or threads.
#include "base/text.h"
#include "formats/foreign.h"
#include "formats/perf/events.h"
#include "formats/perf/stat_lines.h"

#include <math.h>

#define BANNER "Performance counter stats for"

enum {
    MOST_COUNTERS = 5000,
    LONGEST_ROW = 1000, // that is tried in recognising the format
};

struct stat_file {
    struct profile *profile;
    struct strays strays;
    struct dictionary counted; // each counter and place that this interval or report has had
    double time;               // of the report's latest interval, or NAN
    bool has_readings;         // in this report
    bool is_text, has_banner, has_elapsed;
    double least_running; // percent
    bool has_repeat;
};

static bool is_interval_heading(const char *text) {
    return take_text(&text, "#") && take_text(&text, "time ") && strstr(text, " counts ") &&
           strstr(text, " events");
}

static enum stat_line parse_line(const char *text, bool is_text, struct buffer *copy,
                                 struct reading *reading) {
    enum stat_line (*const parsers[])(char *, struct reading *) = {
        parse_stat_json, is_text ? parse_stat_text : parse_stat_csv};
    enum stat_line kind = STAT_OTHER;
    for (size_t i = 0; i < COUNT_OF(parsers) && kind == STAT_OTHER && *text; i++) {
        buffer_truncate(copy, 0);
        buffer_add_text(copy, text);
        kind = parsers[i](copy->data, reading);
    }
    return kind;
}

static bool recognise(const struct preview *preview) {
    size_t rows = 0;
    bool found = false;
    AUTO(buffer_free) struct buffer copy = {0};
    for (size_t i = 0; i < preview->lines.count && !found; i++) {
        struct reading reading;
        const struct line *line = &preview->lines.items[i];
        rows += line->size < LONGEST_ROW &&
                parse_line(line->text, false, &copy, &reading) == STAT_READING;
        found = strstr(line->text, BANNER) || is_interval_heading(line->text) ||
                (rows && (rows >= 3 || preview->lines.count < 20 || line->text[0] == '{'));
    }
    return found;
}

static void add_to_counter(struct profile *profile, const char *name, struct reading reading) {
    bool in_nanoseconds =
        !strcmp(reading.unit, "ns") || (event_is_clock(reading.event) && !*reading.unit);
    double scale = !strncasecmp(reading.unit, "msec", 4) ? 1e-3 : in_nanoseconds ? 1e-9 : 1;
    // Old releases name no unit, and give a clock in milliseconds with decimals.
    if (in_nanoseconds && !*reading.unit && reading.value > floor(reading.value))
        scale = 1e-3;
    const char *unit = scale != 1 ? "seconds" : *reading.unit ? reading.unit : "count";
    double before = profile_counter(profile, name), value = reading.value * scale;
    double sum = isnan(before) ? value : before + (isnan(value) ? 0 : value);
    profile_set_counter(profile, name, unit, sum);
    if (text_starts_with(name, "task-clock") && scale != 1 && !*reading.detail)
        profile->ranks.items[0].cpu = sum;
    if (!strcmp(name, "time elapsed"))
        profile->ranks.items[0].wall = sum;
}

// perf takes these once for the whole run, and prints them for every CPU.
static bool is_of_whole_run(const char *event) {
    return text_starts_with(event, "duration_time") || text_starts_with(event, "user_time") ||
           text_starts_with(event, "system_time");
}

// An event that is in two groups is printed twice, and each line is of the whole run.
static bool is_repeat(struct stat_file *file, const char *name, struct reading reading) {
    bool of_whole_run = is_of_whole_run(reading.event);
    if (isnan(reading.value) || (of_whole_run && reading.value == 0))
        return false;
    AUTO_FREE char *key = format_text("%s\n%s", name, of_whole_run ? "" : reading.place);
    size_t known = file->counted.entries.count;
    bool repeat = dictionary_intern(&file->counted, key, strlen(key)) < known;
    if (repeat && !of_whole_run && !file->has_repeat) {
        file->has_repeat = true;
        profile_warn(file->profile,
                     "Some events, such as %s, are listed more than once, as in several groups or "
                     "runs. The first count of each is shown.",
                     name);
    }
    return repeat;
}

static void start_report(struct stat_file *file) {
    if (file->has_readings)
        profile_warn(file->profile,
                     "The file has several reports of perf stat, which are added up.");
    dictionary_free(&file->counted);
    file->time = NAN;
    file->has_readings = file->has_elapsed = file->has_banner = false;
}

static void add_reading(struct stat_file *file, struct reading reading) {
    bool in_seconds = !strcmp(reading.unit, "seconds");
    if (reading.time < file->time || (!isnan(reading.time) && isnan(file->time)))
        start_report(file);
    if (reading.time > file->time)
        dictionary_free(&file->counted);
    if (!isnan(reading.time))
        file->time = reading.time;
    else if (!isnan(file->time) && !in_seconds)
        return; // --summary repeats the sum of the intervals
    file->has_readings = true;
    file->has_elapsed |= in_seconds;
    AUTO_FREE char *name =
        format_text("%s%s%s", reading.event, *reading.detail ? " " : "", reading.detail);
    if (!is_repeat(file, name, reading)) {
        add_to_counter(file->profile, name, reading);
        if (!isnan(reading.value))
            file->least_running = fmin(file->least_running, reading.running);
    }
}

static void read_banner(struct stat_file *file, char *banner) {
    if (isnan(file->time) || file->has_banner)
        start_report(file);
    file->is_text = file->has_banner = true;
    char *open = strchr(banner, '\''), *close = strrchr(banner, '\'');
    if (open && close > open) {
        *close = '\0';
        profile_set_fact(file->profile, FACT_COMMAND, open + 1);
    }
}

// The program's own output may stand before, between and after perf's text.
static bool is_in_report(const struct stat_file *file, struct reading reading) {
    if (!file->is_text || !isnan(reading.time))
        return true;
    return file->has_banner && (!file->has_elapsed || !strcmp(reading.unit, "seconds"));
}

static bool read_figures(struct stat_file *file, const struct line *line, struct buffer *copy,
                         struct error *error) {
    struct reading reading;
    enum stat_line kind = parse_line(line->text, file->is_text, copy, &reading);
    if (kind == STAT_DERIVED)
        return true;
    if (kind == STAT_OTHER || !is_in_report(file, reading)) {
        strays_add(&file->strays, line);
        return true;
    }
    bool name_may_be_cut =
        file->is_text && !strchr(line->text, '#') && strcmp(reading.unit, "seconds") != 0;
    if (line->unfinished && (kind == STAT_DAMAGED || name_may_be_cut)) {
        foreign_cut_short(file->profile, "line", line->number);
        return true;
    }
    if (kind == STAT_DAMAGED) { // which counts even before the first reading and after the last
        if (!file->strays.within++)
            file->strays.first_within = line->number;
        return true;
    }
    if (!strays_note_data(&file->strays, line, error))
        return false;
    add_reading(file, reading);
    return file->profile->counters.count <= MOST_COUNTERS ||
           fail_at_line(error, line, "there are over %d counters", MOST_COUNTERS);
}

static bool read_stat(struct input *input, struct profile *profile, struct error *error) {
    struct stat_file file = {.profile = profile, .time = NAN, .least_running = 100};
    AUTO(buffer_free) struct buffer copy = {0};
    bool valid = true;
    struct line line = {0};
    while (valid && input_line(input, &line)) {
        char *banner = strstr(line.text, BANNER), *text = skip_blanks(line.text);
        if (banner) {
            read_banner(&file, banner);
            valid = strays_note_data(&file.strays, &line, error);
        } else if (text_starts_with(text, "# started on")) {
            start_report(&file);
            file.is_text = false;
            // From here on, a line that is no counter is worth a warning.
            file.strays.after_data |= line.rank < 0;
        } else if (*text == '#') {
            file.is_text |= is_interval_heading(text);
        } else {
            valid = read_figures(&file, &line, &copy, error);
        }
    }
    if (file.has_banner && !file.has_elapsed)
        foreign_cut_short(profile, "line", line.number);
    if (file.least_running < 100)
        profile_warn(profile,
                     "Some counts are perf's estimates, scaled up from as little as %.2f%% of the "
                     "time. Those of different core types must not be added.",
                     file.least_running);
    if (valid && !profile->counters.count)
        valid = fail(error, "this output of perf stat has no counts: it is cut short, or was made "
                            "with --metric-only");
    strays_warn(&file.strays, profile);
    dictionary_free(&file.counted);
    return valid;
}

const struct reader reader_perf_stat = {.name = "perf-stat",
                                        .recognise = recognise,
                                        .landmark.texts = {" " BANNER, "#           time "},
                                        .read = read_stat,
                                        .anywhere = true};
