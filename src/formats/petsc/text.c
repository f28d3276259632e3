// The report of `-log_view`, wherever it sits in a job's output.
#include "base/text.h"
#include "formats/petsc/text_table.h"

#include <math.h>

#define BANNER "- PETSc Performance Summary: -"
#define STAGE_HEADING "--- Event Stage "
#define NO_BREAK_SPACE "\xc2\xa0"

enum section {
    BEFORE,
    HEADING,
    SUMMARY,
    EVENTS,
    AFTER,
    OPTIONS,
    DONE
};

struct reading {
    struct text_table table;
    struct row_style style;
    enum section section;
    int rank;       // that printed the report
    uint64_t stage; // the number of the stage whose events follow
    struct buffer stage_name;
    bool ruled_off; // no event has followed the latest rule
    struct buffer options;
    struct strays strays;
};

// An excerpt too, in order to say what it lacks.
static bool is_start(const char *line) {
    return strstr(line, BANNER) || strstr(line, STAGE_HEADING "0: ");
}

static const char *find_banner(const char *line) {
    const char *start = strstr(line, BANNER);
    while (start && start > line && start[-1] == '-')
        start--;
    return start;
}

static double rank_count(const struct reading *reading) {
    return (double)reading->table.log.profile->ranks.count;
}

// Ends the text at the word, and returns what follows; or NULL.
static char *cut_at(char *text, const char *word) {
    char *found = text ? strstr(text, word) : NULL;
    if (!found)
        return NULL;
    *found = '\0';
    return found + strlen(word);
}

// "./heat on a ARCH named HOST with 4 processes, by USER on DATE"
static bool read_run(struct reading *reading, char *text, struct error *error) {
    struct profile *profile = reading->table.log.profile;
    char *architecture = cut_at(text, " on a "), *host = cut_at(architecture, "named ");
    char *count = cut_at(host, " with "), *user = cut_at(count, ", by "), *date = cut_at(user, " ");
    const char *digits = count;
    double ranks;
    if (!count || !take_number(&digits, &ranks))
        return true;
    profile_set_fact(profile, FACT_PROGRAM, text);
    profile_set_fact(profile, FACT_ARCHITECTURE, trim(architecture));
    if (date) {
        profile_set_fact(profile, FACT_USER, user);
        profile_set_fact(profile, FACT_DATE, trim(date + (text_starts_with(date, "on ") ? 3 : 0)));
    }
    reading->section = SUMMARY;
    return petsc_log_set_ranks(&reading->table.log, ranks, host, error);
}

static void read_global(struct reading *reading, const char *text) {
    static const struct {
        const char *title;
        enum figure figure;
    } globals[] = {{"Time (sec):", FIGURE_TIME},
                   {"Flops:", FIGURE_FLOPS},
                   {"Flop:", FIGURE_FLOPS},
                   {"MPI Msg Count:", FIGURE_MESSAGES},
                   {"MPI Messages:", FIGURE_MESSAGES},
                   {"MPI Msg Len (bytes):", FIGURE_BYTES},
                   {"MPI Message Lengths:", FIGURE_BYTES},
                   {"MPI Reductions:", FIGURE_REDUCTIONS}};
    struct profile *profile = reading->table.log.profile;
    struct extreme extreme;
    double mean = NAN, total = NAN;
    if ((take_text(&text, "Memory (bytes):") || take_text(&text, "Memory:")) &&
        take_number(&text, &total))
        profile->ranks.items[0].peak_memory = total;
    else if (take_text(&text, "Objects:") && take_number(&text, &total))
        profile_set_counter(profile, "objects", "count", total);
    for (size_t i = 0; i < COUNT_OF(globals); i++) {
        if (!take_text(&text, globals[i].title) || !take_number(&text, &extreme.max) ||
            !take_number(&text, &extreme.ratio))
            continue;
        text_table_put_extreme(&reading->table, ROOT_NODE, globals[i].figure, extreme);
        // The "average" length is that of a message, so the total is the safer source.
        if (take_number(&text, &mean) && take_number(&text, &total))
            mean = total / rank_count(reading);
        if (rank_count(reading) > 1)
            petsc_log_put(&reading->table.log, ROOT_NODE, globals[i].figure, SERIES_MEAN, mean);
        if (globals[i].figure == FIGURE_TIME)
            profile->ranks.items[0].wall = extreme.max;
        else if (globals[i].figure == FIGURE_MESSAGES)
            reading->table.messages = total;
        else if (globals[i].figure == FIGURE_BYTES)
            reading->table.bytes = total;
    }
}

static bool has_long_exponent(const char *text) {
    const char *sign = strpbrk(text, "+-");
    return sign && strspn(sign + 1, "0123456789") == 3;
}

// The titles over the tables say which columns this build prints, and how.
static void read_titles(struct reading *reading, const char *text) {
    if (text_starts_with(text, "Time (sec):"))
        reading->style.long_exponents = has_long_exponent(text);
    if (strstr(text, "%Total") && strstr(text, "counts"))
        reading->table.old_stage_titles = true;
    if (text_starts_with(text, "Event ")) {
        reading->style.has_memory = strstr(text, "Malloc");
        reading->table.flops_are_rates = strstr(text, "Flops/sec");
    }
}

static void read_summary(struct reading *reading, char *text) {
    struct stage_row row;
    char *name = parse_stage_row(text, reading->style, &row);
    if (name) {
        text_table_add_stage(&reading->table, name, &row);
    } else if (!strncasecmp(text, "Using PETSc", 11)) {
        profile_set_fact(reading->table.log.profile, FACT_VERSION, trim(text + 6));
    } else {
        read_titles(reading, text);
        read_global(reading, text);
    }
}

// What PETSc itself prints between the rows.
static bool is_remark(const char *text) {
    static const char *const remarks[] = {"Warning -- total time of even",
                                          "WARNING!!! Minimum time", "on some machines whose",
                                          "artificially changing"};
    return text_starts_with_any(skip_blanks(text), remarks, COUNT_OF(remarks));
}

// A rule ends them too, but may as well be the program's own output.
static bool ends_events(const char *text) {
    return text_starts_with(text, "Memory usage is given in bytes") ||
           (text_starts_with(text, "Object Type ") && strstr(text, "Creations")) ||
           text_starts_with(text, "#PETSc Option Table");
}

static bool is_rule(const char *text) {
    return (*text == '-' || *text == '=') && !*skip_blanks(text + strspn(text, "-="));
}

static void read_event(struct reading *reading, struct line *line, struct error *error) {
    struct event_row row;
    if (is_rule(line->text)) {
        reading->ruled_off = true;
    } else if (!line->unfinished && parse_event_row(line->text, reading->style, &row)) {
        // Only now, since older releases head even the stages that never ran.
        uint32_t stage =
            text_table_stage(&reading->table, reading->stage, reading->stage_name.data);
        text_table_add_event(&reading->table, stage, line->text, &row);
        strays_note_data(&reading->strays, line, error);
        reading->ruled_off = false;
    } else if (!is_remark(line->text)) {
        strays_add(&reading->strays, line);
    }
}

static void read_options(struct reading *reading, char *text) {
    if (reading->section == AFTER) {
        reading->section = text_starts_with(text, "#PETSc Option Table") ? OPTIONS : AFTER;
    } else if (text[0] == '-') {
        cut_at(text, " # (source");
        buffer_printf(&reading->options, "%s%s", reading->options.size ? " " : "", text);
    } else if (text[0] == '#') {
        reading->section = DONE;
    }
}

static bool read_line(struct reading *reading, struct line *line, struct error *error) {
    if (!foreign_fits(reading->table.log.table, 0, line, error))
        return false;
    const char *next = line->text;
    if (reading->section == EVENTS && ends_events(line->text))
        reading->section = AFTER;
    if ((reading->section == SUMMARY || reading->section == EVENTS) &&
        take_text(&next, STAGE_HEADING) && take_integer(&next, &reading->stage) &&
        take_text(&next, ":")) {
        reading->section = EVENTS;
        buffer_truncate(&reading->stage_name, 0);
        buffer_printf(&reading->stage_name, " %s", next);
        strays_note_data(&reading->strays, line, error);
    } else if (reading->section == HEADING) {
        return read_run(reading, line->text, error) || fail_in(error, "line %zu", line->number);
    } else if (reading->section == SUMMARY && !line->unfinished) {
        read_summary(reading, line->text);
    } else if (reading->section == EVENTS) {
        read_event(reading, line, error);
    } else if (reading->section == AFTER || reading->section == OPTIONS) {
        read_options(reading, line->text);
    }
    return true;
}

// Mail programs keep columns in line with no-break spaces.
static void restore_blanks(struct line *line) {
    char *to = line->text;
    for (const char *from = to; *from; from++) {
        bool is_space = text_starts_with(from, NO_BREAK_SPACE);
        *to++ = is_space ? ' ' : *from;
        from += is_space;
    }
    *to = '\0';
    line->size = (size_t)(to - line->text);
}

static bool read_text(struct input *input, struct profile *profile, struct error *error) {
    struct reading reading = {
        .table = {.log = petsc_log_new(profile, SHAPE_FLAT), .messages = NAN, .bytes = NAN}};
    struct line line = {0};
    bool valid = true;
    while (valid && input_line(input, &line)) {
        restore_blanks(&line);
        bool is_banner = strstr(line.text, BANNER);
        if (is_banner && reading.section != BEFORE) {
            profile_warn(profile, "Another report starts at line %zu; only the first is read.",
                         line.number);
            break;
        }
        if (is_banner) {
            reading.section = HEADING;
            reading.rank = line.rank;
        } else if (line.rank == reading.rank) {
            valid = read_line(&reading, &line, error);
        }
    }
    if (reading.section == BEFORE)
        valid =
            fail(error,
                 "this PETSc log lacks its start, which gives the ranks and the total time. Give "
                 "all from the line '--- PETSc Performance Summary: ---' on, with no line wrapped");
    if (valid && reading.section == HEADING)
        valid =
            fail_at_line(error, &line, "the report ends before it names the run and its processes");
    text_table_finish(&reading.table);
    if (reading.section < AFTER && !reading.ruled_off)
        foreign_cut_short(profile, "line", line.number);
    if (reading.options.size)
        profile_set_fact(profile, "options", reading.options.data);
    strays_warn(&reading.strays, profile);
    buffer_free(&reading.options);
    buffer_free(&reading.stage_name);
    return valid;
}

const struct reader reader_petsc_text = {.name = "petsc-text",
                                         .recognise_line = is_start,
                                         .landmark.find = find_banner,
                                         .read = read_text,
                                         .anywhere = true};
