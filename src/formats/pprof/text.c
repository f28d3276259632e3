// The flat tables of both pprofs and of gproftext: self, self %, running %, total, total %, name.
// Go's -tree and -peek put a bar before the name, and callers and callees around each row.
#include "base/text.h"
#include "formats/foreign.h"
#include "formats/pprof/units.h"
#include "model/meanings.h"

#include <ctype.h>
#include <math.h>

struct amount {
    double value;
    char unit[16];
};

struct table_row {
    struct amount self, total;
    double running; // percent; NAN from gproftext, which filters and sorts its rows afterwards
    bool has_bar;
    const char *name;
};

static bool take_amount(const char **text, struct amount *amount) {
    if (!take_number(text, &amount->value))
        return false;
    size_t size = 0;
    for (; isalpha((unsigned char)**text) && size + 1 < sizeof amount->unit; ++*text)
        amount->unit[size++] = **text;
    amount->unit[size] = '\0';
    return pprof_unit_named(amount->unit).ours != UNIT_OTHER && (!**text || is_blank(**text));
}

static bool take_percent(const char **text) {
    double percent;
    return take_number(text, &percent) && take_text(text, "%");
}

static bool parse_row(const char *text, struct table_row *row) {
    if (!take_amount(&text, &row->self) || !take_percent(&text) ||
        !take_number(&text, &row->running))
        return false;
    if (!take_text(&text, "%"))
        row->running = NAN;
    if (!take_amount(&text, &row->total) || !take_percent(&text))
        return false;
    row->has_bar = take_text(&text, "|");
    row->name = skip_blanks(text);
    return true;
}

static bool is_call(const char *text) {
    struct amount cost;
    return take_amount(&text, &cost) && take_percent(&text) && take_text(&text, "|");
}

static bool is_rule(const char *text) {
    return take_text(&text, "-----") && strstr(text, "-+-");
}

// Perl's "Total: 3.4 MB" gives the unit of every value; Go's values carry their own.
static bool parse_total(const char *text, struct amount *total, bool *is_go) {
    const char *of = strstr(text, "% of ");
    *is_go = of && strstr(text, "Showing nodes accounting for");
    if (*is_go)
        return text = of + 4, take_amount(&text, total);
    if (!take_text(&text, "Total:") || !take_number(&text, &total->value))
        return false;
    text = skip_blanks(text);
    size_t size = strcspn(text, " \t");
    if (size >= sizeof total->unit)
        return false;
    *(char *)mempcpy(total->unit, text, size) = '\0';
    return pprof_unit_named(total->unit).ours != UNIT_OTHER;
}

static const char *find_landmark(const char *line) {
    struct amount total;
    bool is_go;
    const char *start = strstr(line, "Showing nodes accounting for") ?: strstr(line, "Total:");
    return start && parse_total(start, &total, &is_go) ? start : NULL;
}

static bool recognise(const struct preview *preview) {
    bool has_total = false, is_go;
    for (size_t i = 0; i < preview->lines.count; i++) {
        struct table_row row;
        if (has_total && parse_row(preview->lines.items[i].text, &row))
            return true;
        has_total |= parse_total(preview->lines.items[i].text, &row.total, &is_go);
    }
    return false;
}

struct text_table {
    struct profile *profile;
    struct table *table; // NULL before the total
    char *type;
    bool is_go;
    struct pprof_unit unit;

    // What shows whether the table is whole.
    double last_running; // the percentage that a whole table's running sum ends at
    bool reached_last;
    uint64_t promised_rows; // or 0
    bool has_bars, awaits_rule;
};

// Go prints this share just as it prints the last running sum, so the two are equal.
static double share_shown(const char *heading) {
    const char *comma = strstr(strstr(heading, "accounting for"), ", ");
    double percent = NAN;
    if (comma && take_text(&comma, ","))
        take_number(&comma, &percent);
    return percent;
}

static void start_table(struct text_table *text, struct amount total) {
    text->unit = pprof_unit_named(total.unit);
    const char *name = text->type                                     ? text->type
                       : text->unit.ours == UNIT_BYTES                ? "space"
                       : *total.unit && text->unit.ours == UNIT_COUNT ? total.unit
                                                                      : "weight";
    uint32_t metric = event_metric(text->profile, name, text->unit.ours, 1);
    text->table = profile_add_table(text->profile, SHAPE_FLAT);
    table_column(text->table, metric, COLUMN_SELF);
    table_column(text->table, metric, COLUMN_TOTAL);
    table_cell(text->table, foreign_series(text->profile, text->table), ROOT_NODE)[1] =
        total.value * text->unit.scale;
}

static double value_of(const struct text_table *text, struct amount amount) {
    return amount.value * (text->is_go ? pprof_unit_named(amount.unit) : text->unit).scale;
}

static void add_row(struct text_table *text, const struct table_row *row, size_t line) {
    struct profile *profile = text->profile;
    char *copy = copy_text(*row->name ? row->name : "[unknown]"), *name = trim(copy);
    if (text->is_go && (ends_with(name, " (inline)") || ends_with(name, " (partial-inline)")))
        *strrchr(name, ' ') = '\0';
    uint32_t frame = foreign_frame(profile, name, NO_ID, 0);
    size_t known = text->table->nodes.count;
    uint32_t node = table_child(text->table, ROOT_NODE, frame);
    // The table kept two functions of one name apart, and their totals may overlap.
    if (node < known) {
        struct function twin = *function_of(profile, frame);
        twin.file = profile_take_text(profile, format_text("line %zu", line));
        node = table_child(text->table, ROOT_NODE, profile_bare_frame(profile, twin));
    }
    double *cell = table_cell(text->table, 0, node);
    cell[0] = value_of(text, row->self);
    cell[1] = value_of(text, row->total);
    free(copy);
    text->reached_last |= isnan(row->running) || row->running == text->last_running;
    text->has_bars = text->awaits_rule = row->has_bar;
}

static void warn_of_missing_rows(const struct text_table *text, size_t last_line) {
    size_t rows = text->table->nodes.count - 1;
    bool falls_short = !text->reached_last || rows < text->promised_rows;
    if (text->has_bars ? text->awaits_rule : falls_short)
        foreign_cut_short(text->profile, "line", last_line);
    else if (falls_short)
        profile_warn(text->profile, "The table has only some of the functions that its total "
                                    "covers: it is from -peek, or cut short.");
}

// False if the line is of no table.
static bool read_table_line(struct text_table *text, const struct line *line) {
    struct table_row row;
    const char *rest = line->text;
    if (take_text(&rest, "Showing top"))
        take_integer(&rest, &text->promised_rows);
    if (is_rule(line->text) || is_call(line->text)) {
        text->awaits_rule = !is_rule(line->text);
        return text->has_bars;
    }
    if (!parse_row(line->text, &row))
        return false;
    if (!line->unfinished) {
        add_row(text, &row, line->number);
        return true;
    }
    // A name has no end but the line's. It is trusted only in a row that may be the table's last.
    if (!*row.name || row.has_bar || (!isnan(row.running) && row.running != text->last_running))
        return false;
    add_row(text, &row, line->number);
    profile_warn(
        text->profile,
        "Line %zu has no line ending, so the table may be cut short there, in the name '%s'.",
        line->number, row.name);
    return true;
}

static void read_heading(struct text_table *text, char *line) {
    const char *rest = line;
    if (take_text(&rest, "Type:") && !text->type)
        text->type = copy_text(trim(line + (rest - line)));
    else if (take_text(&rest, "File:"))
        profile_set_fact(text->profile, FACT_PROGRAM, trim(line + (rest - line)));
    else if (take_text(&rest, "Time:"))
        profile_set_fact(text->profile, FACT_DATE, trim(line + (rest - line)));
}

static bool read_text(struct input *input, struct profile *profile, struct error *error) {
    struct text_table text = {.profile = profile};
    struct strays strays = {0};
    bool valid = true, is_go;
    size_t last_line = 0;
    for (struct line line; valid && input_line(input, &line);) {
        struct table_row row;
        if (parse_total(line.text, &row.total, &is_go)) {
            if (text.table) {
                profile_warn(text.profile,
                             "Another table starts at line %zu; only the first is read.",
                             line.number);
                break;
            }
            text.is_go = is_go;
            text.last_running = is_go ? share_shown(line.text) : 100;
            start_table(&text, row.total);
        } else if (!text.table) {
            read_heading(&text, line.text);
        } else if (read_table_line(&text, &line)) {
            last_line = line.number;
            valid = foreign_fits(text.table, 0, &line, error) &&
                    strays_note_data(&strays, &line, error);
        } else if (line.unfinished && is_digit(*skip_blanks(line.text))) {
            foreign_cut_short(text.profile, "line", line.number);
        } else {
            strays_add(&strays, &line);
        }
    }
    if (last_line && text.profile->complete)
        warn_of_missing_rows(&text, last_line);
    strays_warn(&strays, text.profile);
    free(text.type);
    return valid;
}

const struct reader reader_pprof_text = {.name = "pprof-text",
                                         .recognise = recognise,
                                         .landmark.find = find_landmark,
                                         .read = read_text};
