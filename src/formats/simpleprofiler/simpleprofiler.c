// CMSSW SimpleProfiler's three files, profdata_PID_names, _paths and _totals, given any one.
#include "base/text.h"
#include "formats/foreign.h"

#include <math.h>

#define SECONDS_PER_SAMPLE 0.01

enum part {
    NAMES,
    PATHS,
    TOTALS,
    PARTS
};

static const char *const suffixes[] = {"_names", "_paths", "_totals"};

struct name_line {
    uint64_t id;
    double leaf, in_path;
    const char *library, *name; // not ended
    size_t library_size, name_size;
};

struct listed {
    uint32_t frame;
    double leaf, in_path;
};

struct reading {
    struct profile *profile;
    struct table *table;
    struct id_map listed_of;
    VECTOR(struct listed) listed;
    double stated, placed; // samples
};

static bool take_quoted(const char **text, const char **start, size_t *size) {
    const char *next = *text, *end = take_text(&next, "\"") ? strchr(next, '"') : NULL;
    if (!end)
        return false;
    *start = next;
    *size = (size_t)(end - next);
    *text = end + 1;
    return true;
}

// The oldest layout has the name before the counts; later ones have it last, in quotes.
static bool parse_name(const char *text, struct name_line *line) {
    uint64_t address;
    double seen, fraction;
    *line = (struct name_line){.library = ""};
    if (!take_integer(&text, &line->id) || *skip_blanks(text) != '0' ||
        !take_hex(&text, &address) || !is_blank(*text))
        return false;
    if (!is_digit(*skip_blanks(text))) {
        line->name = skip_blanks(text);
        line->name_size = strcspn(line->name, " \t");
        text = line->name + line->name_size;
    }
    if (!take_number(&text, &line->leaf) || !take_number(&text, &seen) ||
        !take_number(&text, &line->in_path) || !take_number(&text, &fraction) ||
        !take_number(&text, &fraction))
        return false;
    if (line->name)
        return true;
    if (!take_quoted(&text, &line->name, &line->name_size))
        return false;
    struct name_line first = *line;
    if (take_quoted(&text, &line->name, &line->name_size)) {
        line->library = first.name;
        line->library_size = first.name_size;
    }
    return true;
}

static bool is_path(const char *text) {
    size_t numbers = 0;
    for (uint64_t number; take_integer(&text, &number);)
        numbers++;
    return numbers >= 2 && !*skip_blanks(text);
}

static enum part part_of_line(const char *text) {
    struct name_line name;
    if (text_starts_with(text, "total_samples"))
        return TOTALS;
    return parse_name(text, &name) ? NAMES : is_path(text) ? PATHS : PARTS;
}

static bool recognise(const struct preview *preview) {
    size_t paths = 0, lines = 0;
    for (size_t i = 0; i < preview->lines.count; i++) {
        enum part part = part_of_line(preview->lines.items[i].text);
        if (part == NAMES || part == TOTALS)
            return true;
        paths += part == PATHS;
        lines += preview->lines.items[i].size > 0;
    }
    return 2 * paths > lines;
}

static void add_name(struct reading *reading, const struct name_line *line) {
    AUTO_FREE char *name = copy_bytes(line->name, line->name_size),
                   *library = copy_bytes(line->library, line->library_size);
    uint32_t frame =
        foreign_frame(reading->profile, name, foreign_module(reading->profile, library), 0);
    id_map_intern(&reading->listed_of, line->id, (uint32_t)reading->listed.count);
    VECTOR_PUSH(reading->listed, (struct listed){frame, line->leaf, line->in_path});
}

static bool add_path(struct reading *reading, const struct line *line, struct error *error) {
    const char *text = line->text;
    uint64_t id, count = 0;
    uint32_t node = ROOT_NODE;
    take_integer(&text, &id);
    take_integer(&text, &count);
    for (size_t depth = 1; take_integer(&text, &id); depth++) {
        uint32_t listed = id_map_find(&reading->listed_of, id);
        if (listed >= reading->listed.count)
            return fail_at_line(error, line, "function %ju is not in the _names file",
                                (uintmax_t)id);
        node = table_child(reading->table, node, reading->listed.items[listed].frame);
        if (!foreign_fits(reading->table, depth, line, error))
            return false;
    }
    double *cell = table_cell(reading->table, 0, node);
    cell[1] = cell[0] += (double)count;
    reading->placed += (double)count;
    return true;
}

static bool read_part(struct reading *reading, struct input *input, enum part part,
                      struct error *error) {
    struct strays strays = {0};
    for (struct line line; input_line(input, &line);) {
        struct name_line name;
        const char *text = line.text;
        if (part == TOTALS) {
            if (take_text(&text, "total_samples"))
                take_number(&text, &reading->stated);
        } else if (line.unfinished && part == PATHS && is_path(text) && !ends_with(text, " ")) {
            foreign_cut_short(reading->profile, "line", line.number);
        } else if (part_of_line(text) != part) {
            strays_add(&strays, &line);
        } else if (!strays_note_data(&strays, &line, error) ||
                   (part == PATHS && !add_path(reading, &line, error))) {
            return fail_in(error, "the %s file", suffixes[part]);
        } else if (part == NAMES && parse_name(text, &name)) {
            add_name(reading, &name);
        }
    }
    strays_warn(&strays, reading->profile);
    return input_check(input, error);
}

// The file beside `path` that holds the part, compressed or not; or NULL.
static struct input *open_sibling(const struct input *given, enum part part) {
    static const char *const endings[] = {"", ".gz", ".zst"};
    const char *path = input_path(given), *mark = NULL;
    for (enum part i = 0; path && i < PARTS; i++)
        mark = strstr(text_base_name(path), suffixes[i]) ?: mark;
    struct input *sibling = NULL;
    for (size_t i = 0; mark && !sibling && i < COUNT_OF(endings); i++) {
        struct error ignored;
        AUTO_FREE char *name =
            format_text("%.*s%s%s", (int)(mark - path), path, suffixes[part], endings[i]);
        sibling = input_open(name, input_options(given), &ignored);
    }
    if (sibling)
        input_preview(sibling);
    return sibling;
}

static void fill_flat_table(struct reading *reading, uint32_t metric) {
    struct table *table = reading->table;
    table->shape = SHAPE_FLAT;
    uint32_t total = table_column(table, metric, COLUMN_TOTAL);
    for (size_t i = 0; i < reading->listed.count; i++) {
        const struct listed *listed = &reading->listed.items[i];
        double *cell = table_cell(table, 0, table_child(table, ROOT_NODE, listed->frame));
        cell[1] = cell[0] += listed->leaf;
        cell[total] = cell[total] > 0 ? NAN : listed->in_path;
        reading->placed += listed->leaf;
    }
    profile_warn(reading->profile,
                 "The _paths file was not found beside this one, so there are no call paths.");
}

static bool read_parts(struct reading *reading, struct input *const *parts, struct error *error) {
    struct profile *profile = reading->profile;
    if (!parts[NAMES])
        return fail(
            error,
            "this is one of SimpleProfiler's three files, and its _names file is not beside it");
    uint32_t metric =
        profile_metric(profile, "cpu", MEANING_CPU_TIME, UNIT_SECONDS, SECONDS_PER_SAMPLE, 0);
    reading->table = foreign_sample_table(profile, metric);
    foreign_series(profile, reading->table);
    for (enum part part = 0; part < PARTS; part++)
        if (parts[part] && !read_part(reading, parts[part], part, error))
            return false;
    if (!parts[PATHS])
        fill_flat_table(reading, metric);
    if (reading->stated > reading->placed) {
        uint32_t lost = table_child(reading->table, ROOT_NODE,
                                    profile_named_frame(profile, KIND_LOSS, "[no stack]"));
        double *cell = table_cell(reading->table, 0, lost);
        for (size_t i = 0; i < reading->table->columns.count; i++)
            cell[i] = reading->stated - reading->placed;
    }
    return true;
}

static enum part part_of_input(const struct preview *preview) {
    enum part part = PARTS;
    for (size_t i = 0; i < preview->lines.count && part != NAMES && part != TOTALS; i++)
        part = part_of_line(preview->lines.items[i].text);
    return part == PARTS ? PATHS : part;
}

static bool read_simpleprofiler(struct input *input, struct profile *profile, struct error *error) {
    enum part given = part_of_input(input_last_preview(input));
    struct input *parts[PARTS];
    for (enum part part = 0; part < PARTS; part++)
        parts[part] = part == given ? input : open_sibling(input, part);
    struct reading reading = {.profile = profile};
    bool valid = read_parts(&reading, parts, error);
    for (enum part part = 0; part < PARTS; part++)
        if (part != given && parts[part])
            input_close(parts[part]);
    id_map_free(&reading.listed_of);
    VECTOR_FREE(reading.listed);
    return valid;
}

const struct reader reader_simpleprofiler = {
    .name = "simpleprofiler", .recognise = recognise, .read = read_simpleprofiler};
