// The report of `-log_view`, wherever it sits in a job's output.
#include "base/text.h"
#include "formats/petsc/log.h"
#include "formats/petsc/text_rows.h"

#include <math.h>

#define BANNER "- PETSc Performance Summary: -"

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
    struct petsc_log log;
    enum section section;
    int rank;       // that printed the report
    uint32_t stage; // its node
    struct buffer options;
    struct strays strays;
};

static bool recognise(const struct preview *preview) {
    for (size_t i = 0; i < preview->lines.count; i++)
        if (strstr(preview->lines.items[i].text, BANNER))
            return true;
    return false;
}

static double rank_count(const struct reading *reading) {
    return (double)reading->log.profile->ranks.count;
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
    struct profile *profile = reading->log.profile;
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
    return petsc_log_set_ranks(&reading->log, ranks, host, error);
}

static void put_extreme(struct reading *reading, uint32_t node, enum figure figure,
                        struct extreme extreme) {
    petsc_log_put(&reading->log, node, figure, rank_count(reading) == 1 ? SERIES_MEAN : SERIES_MAX,
                  extreme.max);
    petsc_log_put(&reading->log, node, figure, SERIES_MIN,
                  extreme.ratio >= 1 ? extreme.max / extreme.ratio : 0);
}

static void put_traffic(struct reading *reading, uint32_t node, double messages, double length,
                        double reductions) {
    petsc_log_put(&reading->log, node, FIGURE_MESSAGES, SERIES_MEAN,
                  messages / rank_count(reading));
    petsc_log_put(&reading->log, node, FIGURE_BYTES, SERIES_MEAN,
                  fmin(messages * length / rank_count(reading), 1e50));
    petsc_log_put(&reading->log, node, FIGURE_REDUCTIONS, SERIES_MEAN, reductions);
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
    struct profile *profile = reading->log.profile;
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
        put_extreme(reading, ROOT_NODE, globals[i].figure, extreme);
        // The "average" length is that of a message, so the total is the safer source.
        if (take_number(&text, &mean) && take_number(&text, &total))
            mean = total / rank_count(reading);
        if (rank_count(reading) > 1)
            petsc_log_put(&reading->log, ROOT_NODE, globals[i].figure, SERIES_MEAN, mean);
        if (globals[i].figure == FIGURE_TIME)
            profile->ranks.items[0].wall = extreme.max;
    }
}

static void read_summary(struct reading *reading, char *text) {
    struct stage_row row;
    char *name = parse_stage_row(text, &row);
    if (name) {
        uint32_t node = petsc_log_node(&reading->log, ROOT_NODE, KIND_STAGE, name);
        petsc_log_put(&reading->log, node, FIGURE_TIME, SERIES_MEAN, row.time);
        petsc_log_put(&reading->log, node, FIGURE_FLOPS, SERIES_MEAN,
                      row.flops / rank_count(reading));
        put_traffic(reading, node, row.messages, row.message_length, row.reductions);
    } else if (!strncasecmp(text, "Using PETSc", 11)) {
        profile_set_fact(reading->log.profile, FACT_VERSION, trim(text + 6));
    } else {
        read_global(reading, text);
    }
}

static void read_event(struct reading *reading, struct line *line, struct error *error) {
    struct event_row row;
    if (text_starts_with(line->text, "-----") || text_starts_with(line->text, "=====")) {
        reading->section = AFTER;
    } else if (!line->unfinished && parse_event_row(line->text, &row)) {
        uint32_t node = petsc_log_node(&reading->log, reading->stage, KIND_TIMER, line->text);
        put_extreme(reading, node, FIGURE_CALLS, row.calls);
        put_extreme(reading, node, FIGURE_TIME, row.time);
        put_extreme(reading, node, FIGURE_FLOPS, row.flops);
        put_traffic(reading, node, row.messages, row.message_length, row.reductions);
        strays_note_data(&reading->strays, line, error);
    } else {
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
    const char *excess = foreign_excess(reading->log.table, 0);
    if (excess)
        return fail_at_line(error, line, "%s", excess);
    bool is_stage = text_starts_with(line->text, "--- Event Stage ") && strchr(line->text, ':');
    if (is_stage && (reading->section == SUMMARY || reading->section == EVENTS)) {
        reading->section = EVENTS;
        reading->stage =
            petsc_log_node(&reading->log, ROOT_NODE, KIND_STAGE, strchr(line->text, ':') + 1);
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

static struct profile *read_text(struct input *input, struct error *error) {
    struct reading reading = {.log = petsc_log_new("petsc-text", SHAPE_FLAT)};
    struct profile *profile = reading.log.profile;
    struct line line = {0};
    bool valid = true;
    while (valid && input_line(input, &line)) {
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
    if (valid && reading.section <= HEADING)
        valid =
            fail_at_line(error, &line, "the report ends before it names the run and its processes");
    if (reading.section < AFTER)
        foreign_cut_short(profile, "line", line.number);
    if (reading.options.size)
        profile_set_fact(profile, "options", reading.options.data);
    strays_warn(&reading.strays, profile);
    buffer_free(&reading.options);
    return foreign_result(profile, valid);
}

const struct reader reader_petsc_text = {
    .name = "petsc-text", .recognise = recognise, .read = read_text, .anywhere = true};
