// PETSc's CSV log, with TDycore's footer. Names are not quoted, so rows are read from the right.
#include "base/buffer.h"
#include "formats/csv_line.h"
#include "formats/petsc/log.h"

#include <math.h>

#define FIRST_TITLE "Stage Name"

enum {
    NUMBERS = 7, // rank, count, time, messages, length, reductions, flop
    DEGREES_OF_FREEDOM = 16,
    MOST_SKIPPED_RANKS = 100000,
};

struct reading {
    struct petsc_log log;
    char separator;
    size_t numbers; // in a row: older releases have no count
    struct csv_fields fields;
    double stated_ranks;
    struct strays strays;
    struct buffer name;
    size_t rows;
    size_t first_rows, last_rows;  // of rank 0 and of the latest rank
    bool lists_unused, unfinished; // every rank then has the same rows; the last line has no end
};

// 0 for a line that is not the header.
static char separator_of_header(const char *text) {
    text += *text == '"';
    if (!take_text(&text, FIRST_TITLE) || !strstr(text, "Event Name"))
        return 0;
    text += *text == '"';
    return *text == '\t' ? *text : *skip_blanks(text);
}

static bool is_start(const char *line) {
    return separator_of_header(line) != 0;
}

static const char *find_header(const char *line) {
    const char *start = strstr(line, FIRST_TITLE);
    start = start && start > line && start[-1] == '"' ? start - 1 : start;
    return start && separator_of_header(start) ? start : NULL;
}

static void add_figures(struct petsc_log *log, uint32_t series, uint32_t node,
                        const double *numbers) {
    static const enum figure order[] = {FIGURE_CALLS, FIGURE_TIME,       FIGURE_MESSAGES,
                                        FIGURE_BYTES, FIGURE_REDUCTIONS, FIGURE_FLOPS};
    double *cell = table_cell(log->table, series, node);
    for (size_t i = node == ROOT_NODE; i < COUNT_OF(order); i++)
        cell[order[i]] += numbers[1 + i];
}

static bool add_row(struct reading *reading, size_t name_fields, const double *numbers,
                    struct error *error) {
    struct petsc_log *log = &reading->log;
    char **fields = reading->fields.list.items;
    if (numbers[0] != floor(numbers[0]) || numbers[0] < 0 || numbers[0] >= reading->stated_ranks)
        return fail(error, "rank %g is not one of the %g that the header states", numbers[0],
                    reading->stated_ranks);
    if (numbers[0] > (double)(MOST_SKIPPED_RANKS + reading->rows++))
        return fail(error, "over %d ranks before rank %.0f have no row", MOST_SKIPPED_RANKS,
                    numbers[0]);
    if (!petsc_log_set_ranks(log, numbers[0] + 1, NULL, error))
        return false;
    reading->last_rows =
        numbers[0] < (double)log->profile->threads.count ? reading->last_rows + 1 : 1;
    reading->first_rows += numbers[0] == 0;
    bool is_unused = numbers[2] == 0 && !(numbers[1] > 0);
    reading->lists_unused |= is_unused;
    uint32_t series = petsc_log_rank_series(log, (uint32_t)numbers[0]);
    bool is_summary = name_fields == 2 && !strcmp(trim(fields[1]), "summary");
    if (is_unused || (numbers[2] == 0 && is_summary))
        return true;
    uint32_t node = petsc_log_node(log, ROOT_NODE, KIND_STAGE, fields[0]);
    buffer_truncate(&reading->name, 0);
    for (size_t i = 1; i < name_fields; i++)
        buffer_printf(&reading->name, "%s%s", i > 1 ? "," : "", fields[i]);
    add_figures(log, series,
                is_summary ? node : petsc_log_node(log, node, KIND_TIMER, reading->name.data),
                numbers);
    if (is_summary) {
        add_figures(log, series, ROOT_NODE, numbers);
        log->profile->ranks.items[series].wall =
            table_cell(log->table, series, ROOT_NODE)[FIGURE_TIME];
    }
    return true;
}

static bool read_row(struct reading *reading, struct line *line, struct error *error) {
    char **fields = reading->fields.list.items;
    size_t count = reading->fields.list.count, trailing = 0;
    size_t given = reading->numbers;
    double numbers[NUMBERS] = {0, NAN};
    while (trailing + 2 < count &&
           csv_number(fields[count - 1 - trailing], reading->separator, numbers))
        trailing++;
    if (trailing < given) {
        reading->unfinished =
            line->unfinished && !reading->strays.pending && strchr(fields[0], ':') == NULL;
        if (!line->unfinished && count >= given + 2 &&
            csv_number(fields[count - given], reading->separator, numbers))
            return fail_at_line(error, line, "'%.40s' is not a number",
                                fields[count - 1 - trailing]);
        strays_add(&reading->strays, line);
        return true;
    }
    size_t first =
        count - given - (trailing >= given + DEGREES_OF_FREEDOM ? DEGREES_OF_FREEDOM : 0);
    for (size_t i = 0; i < given; i++)
        if (csv_number(fields[first + i], reading->separator,
                       &numbers[i ? i + NUMBERS - given : 0]) == CSV_AMBIGUOUS)
            return fail_at_line(error, line,
                                "'%s' may have a decimal comma or a thousands separator. Save the "
                                "file with plain numbers",
                                fields[first + i]);
    return strays_note_data(&reading->strays, line, error) &&
           (add_row(reading, first, numbers, error) || fail_in(error, "line %zu", line->number));
}

static bool next_fields(struct reading *reading, struct input *input, struct line *line) {
    while (input_line(input, line)) {
        csv_split(line->text, reading->separator, &reading->fields);
        if (reading->fields.list.count)
            return true;
    }
    return false;
}

static void read_footer(struct reading *reading, struct input *input) {
    struct line line;
    VECTOR(char *) keys = {0};
    for (size_t i = 0;
         (i || next_fields(reading, input, &line)) && i < reading->fields.list.count && i < 100;
         i++) {
        const char *key = trim(reading->fields.list.items[i]);
        VECTOR_PUSH(keys, format_text(LABEL_PREFIX "%s", strcmp(key, "NumCells") ? key : "size"));
    }
    bool has_values = next_fields(reading, input, &line);
    for (size_t i = 0; i < keys.count; i++) {
        if (has_values && i < reading->fields.list.count)
            profile_set_fact(reading->log.profile, keys.items[i],
                             trim(reading->fields.list.items[i]));
        free(keys.items[i]);
    }
    VECTOR_FREE(keys);
}

static bool read_lines(struct reading *reading, struct input *input, struct error *error) {
    struct profile *profile = reading->log.profile;
    struct line line = {0};
    while (!reading->separator && input_line(input, &line))
        reading->separator = separator_of_header(line.text);
    if (!reading->separator)
        return fail(error, "the header is missing");
    reading->numbers = strstr(line.text, "Count") ? NUMBERS : NUMBERS - 1;
    csv_split(line.text, reading->separator, &reading->fields);
    bool states_ranks = is_number(reading->fields.list.items[reading->fields.list.count - 1],
                                  &reading->stated_ranks);
    if (!states_ranks)
        reading->stated_ranks = MOST_RANKS;
    while (next_fields(reading, input, &line)) {
        if (!strcmp(reading->fields.list.items[0], "METADATA"))
            read_footer(reading, input);
        else if (!strcmp(reading->fields.list.items[0], FIRST_TITLE))
            return fail_at_line(error, &line, "a second log starts here. Keep one in each file");
        else if (!read_row(reading, &line, error))
            return false;
        if (profile->facts.count > MOST_NAMED)
            return fail_at_line(error, &line, "there are over 10,000 labels");
        if (!foreign_fits(reading->log.table, 0, &line, error))
            return false;
    }
    bool lacks_rows =
        (reading->lists_unused || reading->unfinished) && reading->last_rows < reading->first_rows;
    bool lacks_ranks = states_ranks && (double)profile->threads.count < reading->stated_ranks;
    if (lacks_rows || lacks_ranks || (reading->unfinished && profile->threads.count == 1))
        foreign_cut_short(profile, "line", line.number);
    if (lacks_rows)
        petsc_log_drop_last_rank(&reading->log);
    strays_warn(&reading->strays, profile);
    return true;
}

static bool read_csv(struct input *input, struct profile *profile, struct error *error) {
    struct reading reading = {.log = petsc_log_new(profile, SHAPE_FLAT)};
    bool valid = read_lines(&reading, input, error);
    VECTOR_FREE(reading.fields.list);
    buffer_free(&reading.name);
    return valid;
}

const struct reader reader_petsc_csv = {.name = "petsc-csv",
                                        .recognise_line = is_start,
                                        .landmark.find = find_header,
                                        .read = read_csv,
                                        .anywhere = true};
