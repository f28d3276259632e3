#include "views/tables/shown_columns.h"

#include <math.h>

struct choice {
    const char *name;
    bool minor;
    const char *given; // a column that must tell something of some row; or NULL
};

static const struct choice of_top[] = {{"self", true, "self"},
                                       {"psmp", false, "self"},
                                       {"running", true, "self"},
                                       {"total", true, NULL},
                                       {"psub", false, NULL},
                                       {"calls", true, "calls"},
                                       {"flops", true, "flops"},
                                       {"max", true, "max"},
                                       {"min", true, "max"},
                                       {"vector", true, "vector"},
                                       {0}};
static const struct choice of_mix[] = {{"self", true, NULL},
                                       {"psmp", false, NULL},
                                       {"vector", false, NULL},
                                       {"vector_bits", false, NULL},
                                       {"memory_share", false, NULL},
                                       {"division_share", false, NULL},
                                       {0}};
static const struct choice of_tree[] = {{"total", true, NULL},
                                        {"psub", false, NULL},
                                        {"self", true, NULL},
                                        {"calls", true, "calls"},
                                        {"max", true, "max"},
                                        {"min", true, "max"},
                                        {0}};
static const struct choice of_timers[] = {{"total", false, NULL},
                                          {"psub", false, NULL},
                                          {"parent_share", true, NULL},
                                          {"cpu_total", false, "cpu_total"},
                                          {"calls", true, "calls"},
                                          {"per_parent", true, "calls"},
                                          {"max", true, "max"},
                                          {"min", true, "max"},
                                          {"thread_sum", true, "thread_sum"},
                                          {"flop_rate", true, "flop_rate"},
                                          {"byte_rate", true, "byte_rate"},
                                          {"reduction_rate", true, "reduction_rate"},
                                          {0}};

bool row_ran_on_threads(const struct row *row) {
    return row->label.function != NO_ID && row->thread_sum > 1.001 * row->total;
}

static bool tells(const struct listing *listing, const struct row_column *column) {
    if (column->offset == offsetof(struct row, sampled_total))
        return listing->sampled_metric;
    if ((column->offset == offsetof(struct row, max) && listing->rank_count < 2) ||
        (column->type == TYPE_AMOUNT && !column_is_ratio(column) &&
         column->meaning == listing->meaning))
        return false;
    for (size_t i = 0; i < listing->rows.count; i++) {
        const struct row *row = &listing->rows.items[i];
        double value = row_number(listing, row, column);
        if (column->offset == offsetof(struct row, thread_sum) ? row_ran_on_threads(row)
            : column->type == TYPE_AMOUNT                      ? value > 0
                                                               : !isnan(value))
            return true;
    }
    return false;
}

static const char *title_among_timers(const struct listing *listing,
                                      const struct row_column *column) {
    if (column == row_column("total"))
        return listing->unit == UNIT_SECONDS ? "seconds" : listing->metric;
    if (column == row_column("psub"))
        return listing->selection ? "% selected" : "% run";
    return column->title ?: listing->sampled_metric;
}

shown_columns columns_shown(const struct listing *listing, enum table_kind kind) {
    static const struct choice *const choices[] = {of_top, of_tree, of_timers, of_mix};
    shown_columns shown = {0};
    for (const struct choice *choice = choices[kind]; choice->name; choice++) {
        const struct row_column *column = row_column(choice->name);
        const char *title =
            kind == TABLE_TIMERS ? title_among_timers(listing, column) : column->title;
        // Without self values, a ranking goes by its totals.
        bool leads = kind == TABLE_TOP && !shown.count && column == row_column("total");
        if (!choice->given || tells(listing, row_column(choice->given)))
            VECTOR_PUSH(shown, (struct shown_column){column, title, choice->minor && !leads});
    }
    for (const struct row_column *own = listing->amounts; own && own->name; own++)
        if (kind == TABLE_TIMERS && column_is_counter(own))
            VECTOR_PUSH(shown, (struct shown_column){own, own->name, true});
        else if (column_is_ratio(own) && tells(listing, own))
            VECTOR_PUSH(shown, (struct shown_column){own, own->title, false});
    return shown;
}
