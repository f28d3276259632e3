// gprof's text: a flat profile, a call graph, or both, with or without their explanations.
#include "base/text.h"
#include "formats/gprof/report.h"

enum section {
    NO_SECTION,
    FLAT,
    GRAPH,
    SECTIONS
};

struct caller {
    uint32_t function;
    struct gprof_row row; // for its figures
};

struct reading {
    struct gprof_report report;
    struct strays strays;
    enum section section;
    bool seen[SECTIONS];
    // An entry of the graph is its callers, a primary line, and its callees.
    VECTOR(struct caller) callers;
    bool past_primary;
    uint32_t primary; // NO_ID for a cycle as a whole, which repeats its members
};

static enum section section_headed(const char *line) {
    const char *text = line;
    if (take_text(&text, "time") && take_text(&text, "seconds") && take_text(&text, "seconds") &&
        take_text(&text, "calls"))
        return FLAT;
    text = line;
    return take_text(&text, "index") && take_text(&text, "%") && take_text(&text, "time") &&
                   take_text(&text, "self")
               ? GRAPH
               : NO_SECTION;
}

static bool is_heading(const char *line) {
    return section_headed(line) != NO_SECTION;
}

static void add_graph_row(struct reading *reading, const struct gprof_row *row) {
    struct gprof_report *report = &reading->report;
    if (row->is_primary) {
        bool is_cycle = text_starts_with(row->name, "<cycle ");
        reading->primary = is_cycle ? NO_ID : gprof_add_function(report, row);
        reading->past_primary = true;
        for (size_t i = 0; !is_cycle && i < reading->callers.count; i++)
            gprof_add_call(report, reading->callers.items[i].function, reading->primary,
                           &reading->callers.items[i].row);
        reading->callers.count = 0;
    } else if (!reading->past_primary) {
        VECTOR_PUSH(reading->callers, (struct caller){gprof_add_function(report, row), *row});
    } else if (reading->primary != NO_ID) {
        gprof_add_call(report, reading->primary, gprof_add_function(report, row), row);
    }
}

// Whether the line is part of the current table.
static bool read_row(struct reading *reading, char *text) {
    struct gprof_row row;
    if (reading->section == FLAT && gprof_flat_row(text, &row)) {
        gprof_add_flat(&reading->report, &row);
    } else if (reading->section == GRAPH && gprof_graph_row(text, &row)) {
        add_graph_row(reading, &row);
    } else if (reading->section == GRAPH && text_starts_with(text, "-----")) {
        reading->past_primary = false;
        reading->callers.count = 0;
    } else {
        return reading->section == GRAPH && !strcmp(text, "<spontaneous>");
    }
    return true;
}

// "granularity: each sample hit covers 2 byte(s) for 2.77% of 0.36 seconds"
static void read_total(struct reading *reading, const char *text) {
    const char *of = text_starts_with(text, "granularity:") ? strstr(text, "% of ") : NULL;
    if (of && !reading->seen[GRAPH] && take_text(&of, "% of"))
        gprof_take_figure(&of, &reading->report.stated_total);
}

// Returns false at a second report.
static bool start_section(struct reading *reading, enum section section, const struct line *line) {
    if (reading->seen[section]) {
        profile_warn(reading->report.profile,
                     "Another report starts at line %zu; only the first is read.", line->number);
        return false;
    }
    reading->seen[section] = true;
    reading->section = section;
    reading->strays.after_data = false; // explanations stand between the tables
    reading->strays.pending = 0;
    return true;
}

static bool read_lines(struct reading *reading, struct input *input, struct error *error) {
    struct line line = {0};
    bool is_cut = false;
    while (input_line(input, &line)) {
        char *text = trim(line.text);
        enum section section = section_headed(text);
        read_total(reading, text);
        if (section) {
            if (!start_section(reading, section, &line))
                break;
        } else if (line.unfinished && reading->section == FLAT && is_digit(*text)) {
            is_cut = true; // perhaps within the name
        } else if (text_starts_with(text, "Index by function name")) {
            reading->section = NO_SECTION;
        } else if (!read_row(reading, text)) {
            strays_add(&reading->strays, &line);
        } else if (!strays_note_data(&reading->strays, &line, error)) {
            return false;
        }
    }
    bool is_graph_cut = reading->past_primary || reading->callers.count ||
                        (reading->section == GRAPH && gprof_lacks_entries(&reading->report));
    if (is_cut || is_graph_cut)
        foreign_cut_short(reading->report.profile, "line", line.number);
    if (is_graph_cut && reading->report.flat.count) // which is whole
        reading->report.graph.count = reading->report.calls.count = 0;
    strays_warn(&reading->strays, reading->report.profile);
    return reading->report.flat.count || reading->report.graph.count ||
           fail(error, "gprof lists no function, so it saw no time and no call. Compile with -pg, "
                       "as well as linking with it");
}

static bool read_text(struct input *input, struct profile *profile, struct error *error) {
    struct reading reading = {.report.profile = profile};
    bool valid = read_lines(&reading, input, error);
    if (valid)
        gprof_make_table(&reading.report);
    VECTOR_FREE(reading.callers);
    gprof_report_free(&reading.report);
    return valid;
}

const struct reader reader_gprof = {.name = "gprof",
                                    .recognise_line = is_heading,
                                    .landmark.texts = {"Flat profile:", "Each sample counts as",
                                                       "granularity: each sample", "index % time"},
                                    .read = read_text,
                                    .anywhere = true};
