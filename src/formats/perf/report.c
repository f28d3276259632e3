// The tables of `perf report --stdio`: one for each event, or for each group of events.
#include "base/text.h"
#include "formats/foreign.h"
#include "formats/perf/events.h"
#include "formats/perf/report_lines.h"

#include <math.h>

#define SHARE_STEP 0.01 // percent, to which perf rounds

enum {
    SELF,
    TOTAL,
    SAMPLES
};

// What perf printed for one event or group.
struct section {
    char *events;            // as its title has them, or NULL
    const char *first_event; // points into those
    double count;            // of the events together; 0 when unknown
    bool is_empty;
    struct report_heading heading;
    size_t width;                       // how many events; 0 before the heading
    struct table *tables[MOST_GROUPED]; // NULL for an event that came before
    struct dictionary keys;             // of the rows
    double share;                       // of the first event, in all rows
    size_t rows;
};

struct report {
    struct profile *profile;
    struct section section;
    struct report_row row;
    struct strays strays;
    uint32_t module; // of every row, when --dsos names one
    size_t rows;
};

// "# Samples: 15K of event 'cycles'", or "of events 'anon group { a, b }'". Returns what is quoted.
// Old releases have "# Events: 15K cycles".
static const char *title_events(const char *text) {
    uint64_t number;
    if (take_text(&text, "# Events:"))
        return take_integer(&text, &number) ? strchr(text, ' ') : NULL;
    const char *of = take_text(&text, "# Samples:") ? strstr(text, " of event") : NULL;
    const char *quote = of ? strchr(of, '\'') : NULL;
    return quote ? quote + 1 : NULL;
}

static const char *find_landmark(const char *line) {
    const char *title = strstr(line, "# Samples:");
    return title && title_events(title) ? title : strstr(line, "# Overhead  ");
}

static bool is_heading(const char *text) {
    struct report_heading heading;
    return (title_events(text) && strchr(text, '\'')) ||
           (parse_report_heading(text, &heading) && heading.has[REPORT_SELF] &&
            (heading.has[REPORT_SYMBOL] || heading.has[REPORT_OBJECT]));
}

// A group has only the sum of its events' counts.
static bool has_amounts(const struct section *section) {
    return section->count > 0 && section->width == 1;
}

// Without the digits that a rounded share cannot give.
static double amount_of(const struct section *section, double share) {
    if (!has_amounts(section))
        return share;
    double step = fmax(1, pow(10, floor(log10(section->count * SHARE_STEP / 100))));
    return fmin(section->count, step * round(section->count * share / 100 / step));
}

static struct table *add_event(struct report *report, const char *event) {
    struct profile *profile = report->profile;
    const struct section *section = &report->section;
    if (profile_find_metric(profile, event) != NO_ID) {
        profile_warn(profile, "There are several tables of %s; only the first is read.", event);
        return NULL;
    }
    bool amounts = has_amounts(section), in_seconds = amounts && event_is_clock(event);
    enum unit unit = in_seconds ? UNIT_SECONDS : amounts ? UNIT_COUNT : UNIT_PERCENT;
    uint32_t metric = event_metric(profile, event, unit, in_seconds ? 1e-9 : 1);
    struct table *table = profile_add_table(profile, SHAPE_FLAT);
    table_column(table, metric, COLUMN_SELF);
    table_column(table, metric, COLUMN_TOTAL);
    if (section->heading.has[REPORT_SAMPLES])
        table_column(table, metric, COLUMN_SAMPLES);
    table_cell(table, foreign_series(profile, table), ROOT_NODE)[TOTAL] =
        amounts ? section->count : 100;
    return table;
}

static void warn_of_rounding(struct report *report) {
    const struct section *section = &report->section;
    if (!has_amounts(section))
        profile_warn(report->profile, "The report gives no event's own count, so values are the "
                                      "percentages that perf printed.");
    else if (!section->heading.has[REPORT_PERIOD])
        profile_warn(report->profile,
                     "Amounts are worked out from percentages, so they are good to 0.01%% of the "
                     "whole. `perf report --show-total-period` prints self amounts exactly.");
    else if (section->heading.has[REPORT_CHILDREN])
        profile_warn(report->profile, "Totals are worked out from percentages, so they are good to "
                                      "0.01%% of the whole.");
}

static bool start_tables(struct report *report, const struct line *line, struct error *error) {
    struct section *section = &report->section;
    if (strstr(line->text, " / "))
        return fail_at_line(error, line,
                            "this is a report of --hierarchy; run perf report without that option");
    section->events = section->events ? section->events : copy_text("events");
    char *names[MOST_GROUPED] = {0}, *next = section->events, *brace = strstr(next, "{ ");
    next[strcspn(next, "'}")] = '\0';
    size_t width = 0;
    for (next = brace ? brace + 1 : next; next; width++) {
        if (width == MOST_GROUPED)
            return fail_at_line(error, line, "a group has over %d events", MOST_GROUPED);
        char *comma = strstr(next, ", ");
        if (comma)
            *comma = '\0';
        names[width] = trim(next);
        next = comma ? comma + 1 : NULL;
    }
    section->width = width;
    if (report->profile->metrics.count + width > MOST_EVENTS)
        return fail_at_line(error, line, "there are over %d kinds of event", MOST_EVENTS);
    if (!has_amounts(section) && !section->heading.has[REPORT_SELF])
        return fail_at_line(error, line, "the table needs an Overhead column");
    for (size_t i = 0; i < width; i++)
        section->tables[i] = add_event(report, names[i]);
    section->first_event = names[0];
    warn_of_rounding(report);
    return true;
}

static void end_section(struct report *report) {
    struct section *section = &report->section;
    if (section->rows && section->tables[0] &&
        section->share + SHARE_STEP * (double)section->rows < 100)
        profile_warn(report->profile,
                     "The rows of %s add up to %.1f%%; the rest was filtered out or cut off.",
                     section->first_event, section->share);
    free(section->events);
    dictionary_free(&section->keys);
    *section = (struct section){0};
}

// Without symbols, a row is named by all its keys.
static uint32_t frame_of_row(struct report *report) {
    const struct report_row *row = &report->row;
    struct profile *profile = report->profile;
    uint32_t module = row->object ? foreign_module(profile, row->object) : report->module;
    if (!row->symbol || !text_starts_with(row->symbol, "0x"))
        return foreign_frame(profile, row->symbol ? row->symbol : row->keys.data, module, 0);
    return foreign_nameless_frame(profile, profile_text(profile, row->symbol), module);
}

static void add_row(struct report *report) {
    struct section *section = &report->section;
    const struct report_row *row = &report->row;
    const bool *has = section->heading.has;
    uint32_t frame = frame_of_row(report);
    size_t known = section->keys.entries.count;
    // Rows of one function can share samples, unless they are of different tasks.
    bool may_overlap = dictionary_intern(&section->keys, row->keys.data, row->keys.size) < known ||
                       has[REPORT_OTHER_KEY];
    for (size_t i = 0; i < section->width; i++) {
        struct table *table = section->tables[i];
        if (!table)
            continue;
        size_t nodes = table->nodes.count;
        uint32_t node = table_child(table, ROOT_NODE, frame);
        double *cell = table_cell(table, 0, node);
        double self = has[REPORT_PERIOD] && has_amounts(section)
                          ? row->figures[REPORT_PERIOD][i]
                          : amount_of(section, row->figures[REPORT_SELF][i]);
        cell[SELF] += self;
        cell[TOTAL] += has[REPORT_CHILDREN] && !(node < nodes && may_overlap)
                           ? fmax(self, amount_of(section, row->figures[REPORT_CHILDREN][i]))
                           : NAN;
        if (has[REPORT_SAMPLES])
            cell[SAMPLES] += row->figures[REPORT_SAMPLES][i];
    }
    section->share += has[REPORT_SELF] ? row->figures[REPORT_SELF][0]
                                       : 100 * row->figures[REPORT_PERIOD][0] / section->count;
    section->rows++;
    report->rows++;
}

static bool read_comment(struct report *report, struct line *line, struct error *error) {
    struct section *section = &report->section;
    const char *text = line->text, *events = title_events(text);
    struct report_heading heading;
    uint64_t number;
    if (events) {
        end_section(report);
        section->events = copy_text(events);
        section->is_empty = take_text(&text, "# Samples: 0 ");
    } else if (take_text(&text, "# Event count (approx.):")) {
        if (!section->width && take_integer(&text, &number))
            section->count = (double)number;
    } else if (take_text(&text, "# Total Lost Samples:")) {
        if (take_integer(&text, &number) && number)
            profile_warn(report->profile, "perf lost %.0f samples while it recorded.",
                         (double)number);
    } else if (take_text(&text, "# dso:")) {
        report->module = foreign_module(report->profile, trim(line->text + (text - line->text)));
    } else if (take_text(&text, "# cmdline :")) {
        profile_set_fact(report->profile, FACT_COMMAND, trim(line->text + (text - line->text)));
    } else if (!section->is_empty && parse_report_heading(text, &heading)) {
        if (section->width)
            end_section(report);
        section->heading = heading;
        return start_tables(report, line, error);
    }
    return true;
}

static bool read_row(struct report *report, struct line *line, struct error *error) {
    const struct section *section = &report->section;
    const char *start = skip_blanks(line->text);
    bool is_marked = after_symbol_mark(start), has_figure = is_digit(*start);
    if (*start == '|' && !*skip_blanks(start + 1))
        profile_warn(report->profile, "The report's call graphs are not read. For call paths, give "
                                      "perf.data or the output of `perf script`.");
    if (line->unfinished && has_figure) {
        foreign_cut_short(report->profile, "line", line->number);
        return true;
    }
    if (parse_report_row(line->text, &section->heading, section->width, &report->row)) {
        add_row(report);
        if (section->tables[0] && !foreign_fits(section->tables[0], 0, line, error))
            return false;
    } else if (is_marked) {
        report->strays.after_data = true;
        strays_add(&report->strays, line);
    } else {
        return true; // a call graph's line can be any text
    }
    return strays_note_data(&report->strays, line, error);
}

static bool read_report(struct input *input, struct profile *profile, struct error *error) {
    struct report report = {.profile = profile, .module = NO_ID, .strays.rank = -1};
    bool valid = true;
    for (struct line line; valid && input_line(input, &line);) {
        if (*skip_blanks(line.text) == '#')
            valid = read_comment(&report, &line, error);
        else if (report.section.width)
            valid = read_row(&report, &line, error);
    }
    end_section(&report);
    if (valid && !report.rows)
        valid = fail(error, "this output of perf report has no rows with an Overhead or a Period");
    if (valid)
        events_finish(report.profile);
    strays_warn(&report.strays, report.profile);
    buffer_free(&report.row.keys);
    return valid;
}

const struct reader reader_perf_report = {.name = "perf-report",
                                          .recognise_line = is_heading,
                                          .landmark.find = find_landmark,
                                          .read = read_report};
