#include "analysis/engine/arrange.h"

#include <math.h>

struct arrangement {
    const struct row *rows;
    const uint32_t *parent;
    row_order *order;
    const void *context;
};

int compare_falling(double a, double b) {
    if (isnan(a) || isnan(b))
        return (isnan(a) != 0) - (isnan(b) != 0);
    return (a < b) - (a > b);
}

static int by_parent_then_order(const void *left, const void *right, void *context) {
    const struct arrangement *arrangement = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    if (arrangement->parent[a] != arrangement->parent[b])
        return arrangement->parent[a] < arrangement->parent[b] ? -1 : 1;
    int order =
        arrangement->order(&arrangement->rows[a], &arrangement->rows[b], arrangement->context);
    return order ? order : (a > b) - (a < b);
}

uint32_t loose_rows_add(struct loose_rows *loose, uint32_t parent, struct row row) {
    VECTOR_PUSH(loose->rows, row);
    VECTOR_PUSH(loose->parent, parent);
    return (uint32_t)loose->rows.count - 1;
}

void arrange_rows(struct listing *listing, struct loose_rows *loose, row_order *order,
                  const void *context) {
    struct row *rows = loose->rows.items;
    const uint32_t *parent = loose->parent.items;
    size_t count = loose->rows.count;
    AUTO_FREE uint32_t *sorted = allocate(count, sizeof *sorted);
    AUTO_FREE uint32_t *first_child = allocate(count, sizeof *first_child);
    uint32_t *next_sibling = allocate(count, sizeof *next_sibling), first = NO_ID;
    for (uint32_t i = 0; i < count; i++) {
        sorted[i] = i;
        first_child[i] = NO_ID;
    }
    struct arrangement arrangement = {rows, parent, order, context};
    qsort_r(sorted, count, sizeof *sorted, by_parent_then_order, &arrangement);
    for (size_t i = count; i--;) {
        uint32_t row = sorted[i];
        uint32_t *head = parent[row] == NO_ID ? &first : &first_child[parent[row]];
        next_sibling[row] = *head;
        *head = row;
    }
    listing->rows.count = 0;
    for (uint32_t row = first; row != NO_ID;) {
        row_put_under(&rows[row], parent[row] == NO_ID ? NULL : &rows[parent[row]]);
        VECTOR_PUSH(listing->rows, rows[row]);
        uint32_t next = first_child[row];
        for (; next == NO_ID && row != NO_ID; row = parent[row])
            next = next_sibling[row];
        row = next;
    }
    free(next_sibling);
    VECTOR_FREE(loose->rows);
    VECTOR_FREE(loose->parent);
}

uint32_t *parents_of_rows(const struct listing *listing) {
    const struct row *rows = listing->rows.items;
    uint32_t *parent = allocate(listing->rows.count, sizeof *parent);
    for (uint32_t i = 0; i < listing->rows.count; i++) {
        uint32_t above = i - 1;
        while (above != NO_ID && rows[above].depth >= rows[i].depth)
            above = parent[above];
        parent[i] = above;
    }
    return parent;
}
