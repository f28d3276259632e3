// `-log_view :FILE:ascii_info_detail`: a Python script, whose lines are read and never run.
// Names are not escaped, so a row is taken apart from the right.
#include "base/text.h"
#include "formats/petsc/log.h"

#include <math.h>

#define LANDMARK "LocalTimes = {}"
#define STAGES "Stages[\""

// What the `Local...` lines say of one rank.
struct whole_rank {
    double figures[FIGURES];
    double memory;
};

struct reading {
    struct petsc_log log;
    VECTOR(struct whole_rank) wholes;
    size_t declared_stages, last_stages; // the latter of the latest rank
    size_t first_rows, last_rows;        // of rank 0 and of the latest rank
    bool unfinished;
    double objects;
    struct strays strays;
};

struct key {
    const char *name;
    enum figure figure;
};

static bool is_start(const char *line) {
    return text_starts_with(line, LANDMARK);
}

// "LocalTimes[3] = 0.25", with the ranks in order.
static bool read_whole(struct reading *reading, const char *text) {
    static const struct key keys[] = {
        {"LocalTimes[", FIGURE_TIME},        {"LocalMessages[", FIGURE_MESSAGES},
        {"LocalMessageLens[", FIGURE_BYTES}, {"LocalReductions[", FIGURE_REDUCTIONS},
        {"LocalFlop[", FIGURE_FLOPS},        {"LocalFlops[", FIGURE_FLOPS}};
    const char *next = text + strcspn(text, "[");
    uint64_t rank;
    double value;
    if (!take_text(&next, "[") || !take_integer(&next, &rank) || !take_text(&next, "] =") ||
        !is_number(next, &value) || rank > reading->wholes.count || rank >= MOST_RANKS)
        return false;
    if (rank == reading->wholes.count)
        VECTOR_PUSH(reading->wholes, (struct whole_rank){{NAN, 0, NAN, NAN, NAN, NAN}, NAN});
    struct whole_rank *whole = &reading->wholes.items[rank];
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_starts_with(text, keys[i].name))
            whole->figures[keys[i].figure] = value;
    if (text_starts_with(text, "LocalMemory[") && value > 0)
        whole->memory = value;
    if (text_starts_with(text, "LocalObjects["))
        reading->objects = fmax(reading->objects, value);
    return true;
}

static void read_figures(const char *dictionary, double *figures) {
    static const struct key keys[] = {{"\"count\"", FIGURE_CALLS},
                                      {"\"time\"", FIGURE_TIME},
                                      {"\"numMessages\"", FIGURE_MESSAGES},
                                      {"\"messageLength\"", FIGURE_BYTES},
                                      {"\"numReductions\"", FIGURE_REDUCTIONS},
                                      {"\"flop\"", FIGURE_FLOPS},
                                      {"\"flops\"", FIGURE_FLOPS}};
    for (size_t i = 0; i < FIGURES; i++)
        figures[i] = NAN;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *next = strstr(dictionary, keys[i].name);
        if (next && take_text(&next, keys[i].name) && take_text(&next, ":"))
            take_number(&next, &figures[keys[i].figure]);
    }
}

struct row {
    char *stage, *event;
    uint64_t rank;
    double figures[FIGURES];
};

// Stages["STAGE"]["EVENT"][RANK] = {"count" : 1, ...}
static bool parse_row(char *text, struct row *row) {
    char *dictionary = strrchr(text, '{');
    if (!dictionary || !ends_with(trim(dictionary), "}"))
        return false;
    read_figures(dictionary, row->figures);
    *dictionary = '\0';
    char *index = strrchr(text, '[');
    const char *next = index;
    if (!index || !take_text(&next, "[") || !take_integer(&next, &row->rank) ||
        !take_text(&next, "] ="))
        return false;
    *index = '\0';
    if (!text_starts_with(text, STAGES) || !ends_with(text + strlen(STAGES), "\"]"))
        return false;
    index[-2] = '\0';
    row->stage = text + strlen(STAGES);
    char *between = strstr(row->stage, "\"][\"");
    if (!between)
        return false;
    *between = '\0';
    row->event = between + strlen("\"][\"");
    return true;
}

static void start_rank(struct reading *reading, uint32_t rank) {
    struct petsc_log *log = &reading->log;
    const struct whole_rank *whole = &reading->wholes.items[rank];
    if (rank)
        profile_add_rank(log->profile, rank);
    memcpy(table_cell(log->table, petsc_log_rank_series(log, rank), ROOT_NODE), whole->figures,
           sizeof whole->figures);
    log->profile->ranks.items[rank].wall = whole->figures[FIGURE_TIME];
    log->profile->ranks.items[rank].peak_memory = whole->memory;
    reading->last_rows = reading->last_stages = 0;
}

static bool add_row(struct reading *reading, struct row *row, struct error *error) {
    struct petsc_log *log = &reading->log;
    size_t started = log->profile->threads.count;
    if (row->rank >= reading->wholes.count)
        return fail(error, "rank %ju has no entry in LocalTimes", (uintmax_t)row->rank);
    if (row->rank > started)
        return fail(error, "rank %ju comes before any row of rank %zu", (uintmax_t)row->rank,
                    started);
    if (row->rank == started)
        start_rank(reading, (uint32_t)row->rank);
    // An event may be called "summary" too, but has a count.
    bool is_stage = !strcmp(row->event, "summary") && isnan(row->figures[FIGURE_CALLS]);
    bool is_latest = row->rank + 1 >= started;
    reading->first_rows += row->rank == 0;
    reading->last_rows += is_latest;
    reading->last_stages += is_latest && is_stage;
    if (row->figures[FIGURE_TIME] == 0 && (is_stage || row->figures[FIGURE_CALLS] == 0))
        return true;
    uint32_t node = petsc_log_node(log, ROOT_NODE, KIND_STAGE, row->stage);
    node = is_stage ? node : petsc_log_node(log, node, KIND_TIMER, row->event);
    double *cell = table_cell(log->table, (uint32_t)row->rank, node);
    for (size_t i = 0; i < FIGURES; i++)
        cell[i] += row->figures[i];
    return foreign_fits(log->table, 0, NULL, error);
}

static bool read_line(struct reading *reading, struct line *line, struct error *error) {
    struct row row;
    bool is_ours = text_starts_with(line->text, "Stages") || text_starts_with(line->text, "Local");
    if (is_ours && ends_with(trim(line->text), "= {}")) {
        reading->declared_stages += ends_with(line->text, "[\"summary\"] = {}");
    } else if (is_ours && parse_row(line->text, &row)) {
        if (!add_row(reading, &row, error))
            return fail_in(error, "line %zu", line->number);
    } else if (is_ours && line->unfinished) {
        reading->unfinished = true;
    } else if (!text_starts_with(line->text, "Local") || !read_whole(reading, line->text)) {
        strays_add(&reading->strays, line);
        return true;
    }
    return strays_note_data(&reading->strays, line, error);
}

static bool read_lines(struct reading *reading, struct input *input, struct error *error) {
    struct profile *profile = reading->log.profile;
    struct line line = {0};
    bool started = false;
    for (int rank = -1; input_line(input, &line);) {
        if (started && is_start(line.text)) {
            profile_warn(profile, "Another log starts at line %zu; only the first is read.",
                         line.number);
            break;
        }
        if (is_start(line.text)) {
            rank = line.rank;
            started = true;
        }
        if (started && line.rank == rank && !read_line(reading, &line, error))
            return false;
    }
    if (!profile->threads.count)
        return fail_at_line(error, &line, "the log ends before its first stage");
    bool lacks_rows = reading->last_rows < reading->first_rows;
    if (lacks_rows || reading->unfinished || profile->threads.count < reading->wholes.count ||
        reading->last_stages < reading->declared_stages)
        foreign_cut_short(profile, "line", line.number);
    if (lacks_rows)
        petsc_log_drop_last_rank(&reading->log);
    if (reading->objects > 0)
        profile_set_counter(profile, "objects", "count", reading->objects);
    strays_warn(&reading->strays, profile);
    return true;
}

static bool read_detail(struct input *input, struct profile *profile, struct error *error) {
    struct reading reading = {.log = petsc_log_new(profile, SHAPE_FLAT)};
    bool valid = read_lines(&reading, input, error);
    VECTOR_FREE(reading.wholes);
    return valid;
}

const struct reader reader_petsc_detail = {.name = "petsc-detail",
                                           .recognise_line = is_start,
                                           .landmark.texts = {LANDMARK},
                                           .read = read_detail,
                                           .anywhere = true};
