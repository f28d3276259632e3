#include "analysis/filter/choose.h"

#include "analysis/engine/arrange.h"
#include "analysis/engine/columns.h"
#include "analysis/filter/where.h"

#include <string.h>

struct ordering {
    const struct listing *listing;
    const struct row_column *column; // or NULL, for the present order
    bool reverse;
};

static int by_choice(const struct row *a, const struct row *b, const void *context) {
    const struct ordering *ordering = context;
    const struct row_column *column = ordering->column;
    if (a->relation != b->relation)
        return (int)a->relation - (int)b->relation;
    int order = 0;
    if (column && column->type == TYPE_TEXT)
        order = strcmp(row_text(a, column) ?: "", row_text(b, column) ?: "");
    else if (column)
        order = compare_falling(row_number(ordering->listing, a, column),
                                row_number(ordering->listing, b, column));
    order = order ? order : (a > b) - (a < b);
    return ordering->reverse ? -order : order;
}

static void keep_rows(struct listing *listing, bool *kept, const struct ordering *ordering) {
    AUTO_FREE uint32_t *parent = parents_of_rows(listing);
    for (size_t i = listing->rows.count; i--;)
        if (kept[i] && parent[i] != NO_ID)
            kept[parent[i]] = true;
    struct loose_rows loose = {0};
    AUTO_FREE uint32_t *place = allocate(listing->rows.count, sizeof *place);
    for (size_t i = 0; i < listing->rows.count; i++)
        if (kept[i])
            place[i] = loose_rows_add(&loose, parent[i] == NO_ID ? NO_ID : place[parent[i]],
                                      listing->rows.items[i]);
    arrange_rows(listing, &loose, by_choice, ordering);
}

static int by_falling_total(const void *left, const void *right, void *rows) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = compare_falling(((struct row *)rows)[a].total, ((struct row *)rows)[b].total);
    return order ? order : (a > b) - (a < b);
}

static void limit_rows(struct listing *listing, size_t limit) {
    size_t count = listing->rows.count;
    if (!limit || count <= limit)
        return;
    bool nested = false, *kept = allocate(count, sizeof *kept);
    AUTO_FREE uint32_t *order = allocate(count, sizeof *order);
    for (uint32_t i = 0; i < count; i++) {
        order[i] = i;
        nested |= listing->rows.items[i].depth > 0;
    }
    if (nested)
        qsort_r(order, count, sizeof *order, by_falling_total, listing->rows.items);
    for (size_t i = 0; i < limit; i++)
        kept[order[i]] = true;
    keep_rows(listing, kept, &(struct ordering){.listing = listing});
    listing->rows_left_out = count - listing->rows.count;
    free(kept);
}

// Copying and sorting the rows would then give them back as they are.
static bool changes_nothing(const struct listing *listing, const struct row_choice *choice) {
    const struct row *rows = listing->rows.items;
    for (size_t i = 0; i < listing->rows.count; i++)
        if (rows[i].depth || rows[i].relation != rows[0].relation)
            return false;
    return !choice->match && !choice->where && !choice->sort && !choice->reverse;
}

bool choose_rows(struct listing *listing, const struct row_choice *choice, struct error *error) {
    if (changes_nothing(listing, choice)) {
        limit_rows(listing, choice->limit);
        return true;
    }
    struct ordering ordering = {.listing = listing, .reverse = choice->reverse};
    ordering.column = choice->sort ? listing_column(listing, choice->sort, error) : NULL;
    if (choice->sort && !ordering.column)
        return fail_in(error, "--sort");
    if (choice->sort && ordering.column->type == TYPE_AMOUNT && !ordering.column->place)
        VECTOR_PUSH(
            listing->warnings,
            listing_text(listing,
                         "These rows have no %s to sort by. Timers may: try `--metric time`.",
                         ordering.column->name));
    struct pattern *pattern = choice->match ? pattern_new(choice->match, error) : NULL;
    if (choice->match && !pattern)
        return fail_in(error, "--match");
    struct where *where = choice->where ? where_parse(choice->where, listing, error) : NULL;
    if (choice->where && !where) {
        pattern_free(pattern);
        return false;
    }

    AUTO_FREE bool *kept = allocate(listing->rows.count, sizeof *kept);
    uint32_t match_depth = UINT32_MAX; // of the match that holds this row
    for (size_t i = 0; i < listing->rows.count; i++) {
        const struct row *row = &listing->rows.items[i];
        if (!choice->whole_branches || row->depth <= match_depth)
            match_depth =
                !pattern || pattern_matches(pattern, row->label.name) ? row->depth : UINT32_MAX;
        kept[i] = match_depth != UINT32_MAX && (!where || where_holds(where, row));
    }
    keep_rows(listing, kept, &ordering);
    limit_rows(listing, choice->limit);
    where_free(where);
    pattern_free(pattern);
    return true;
}
