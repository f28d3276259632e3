#include "model/table.h"

#include "model/store.h"

#include <math.h>
#include <string.h>

// In deep trees most nodes come right after their parent. Those are found there, and not hashed.
static bool follows(const struct table *table, uint32_t parent, uint32_t frame) {
    size_t id = (size_t)parent + 1;
    return id < table->nodes.count && table->nodes.items[id].parent == parent &&
           table->nodes.items[id].frame == frame;
}

uint32_t table_child(struct table *table, uint32_t parent, uint32_t frame) {
    size_t id = (size_t)parent + 1;
    if (follows(table, parent, frame))
        return (uint32_t)id;
    if (id != table->nodes.count) {
        for (; table->nodes_seen < table->nodes.count; table->nodes_seen++) {
            struct node node = table->nodes.items[table->nodes_seen];
            if (node.parent + 1 != table->nodes_seen)
                id_map_intern(&table->child_of, id_pair(node.parent, node.frame),
                              table->nodes_seen);
        }
        id = id_map_intern(&table->child_of, id_pair(parent, frame), table->nodes_seen);
        table->nodes_seen += id == table->nodes_seen;
    }
    if (id == table->nodes.count)
        VECTOR_PUSH(table->nodes, (struct node){parent, frame});
    return (uint32_t)id;
}

static struct descent step_to(struct descent descent, uint32_t node) {
    return (struct descent){node, descent.frames + 1, descent.count - 1};
}

void table_descend(const struct table *table, struct descent *descents, size_t count) {
    for (bool moved = true; moved;) {
        moved = false;
        for (struct descent *at = descents; at < descents + count; at++) {
            while (at->count && follows(table, at->node, *at->frames))
                *at = step_to(*at, at->node + 1);
            if (at->count)
                id_map_prefetch(&table->child_of, id_pair(at->node, *at->frames));
        }
        for (struct descent *at = descents; at < descents + count; at++) {
            uint32_t child =
                at->count ? id_map_find(&table->child_of, id_pair(at->node, *at->frames)) : NO_ID;
            if (child != NO_ID) {
                *at = step_to(*at, child);
                __builtin_prefetch(table->nodes.items + child + 1);
                moved = true;
            }
        }
    }
}

uint32_t table_find_column(const struct table *table, uint32_t metric, enum column_role role) {
    for (uint32_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].metric == metric && table->columns.items[i].role == role)
            return i;
    return NO_ID;
}

static void add_zero_column(struct series *series, size_t old_width) {
    size_t width = old_width + 1;
    series->values.count = series->nodes.count * width;
    VECTOR_RESERVE(series->values, series->values.count);
    double *values = series->values.items;
    for (size_t cell = series->nodes.count; cell--;) {
        memmove(values + cell * width, values + cell * old_width, old_width * sizeof *values);
        values[cell * width + old_width] = 0;
    }
}

uint32_t table_column(struct table *table, uint32_t metric, enum column_role role) {
    uint32_t found = table_find_column(table, metric, role);
    if (found != NO_ID)
        return found;
    for (size_t i = 0; i < table->series.count; i++)
        add_zero_column(&table->series.items[i], table->columns.count);
    VECTOR_PUSH(table->columns, (struct column){metric, role});
    return (uint32_t)table->columns.count - 1;
}

void table_forget_column(struct table *table, uint32_t column) {
    for (size_t i = 0; i < table->series.count; i++) {
        struct series *series = &table->series.items[i];
        for (size_t at = column; at < series->values.count; at += table->columns.count)
            series->values.items[at] = NAN;
    }
}

uint32_t table_series(struct table *table, enum series_kind kind, uint32_t thread) {
    for (size_t id = table->series_of.count; id < table->series.count; id++) {
        const struct series *series = &table->series.items[id];
        id_map_intern(&table->series_of, id_pair(series->kind, series->thread), (uint32_t)id);
    }
    uint32_t id =
        id_map_intern(&table->series_of, id_pair(kind, thread), (uint32_t)table->series.count);
    if (id == table->series.count)
        VECTOR_PUSH(table->series, (struct series){.kind = kind, .thread = thread});
    return id;
}

double *table_add_cell(struct table *table, uint32_t series_id, uint32_t node) {
    struct series *series = &table->series.items[series_id];
    size_t width = table->columns.count;
    VECTOR_PUSH(series->nodes, node);
    series->values.count += width;
    VECTOR_RESERVE(series->values, series->values.count);
    return memset(series->values.items + series->values.count - width, 0, width * sizeof(double));
}

double *table_cell(struct table *table, uint32_t series_id, uint32_t node) {
    struct series *series = &table->series.items[series_id];
    for (size_t cell = series->cell_of.count; cell < series->nodes.count; cell++)
        id_map_intern(&series->cell_of, series->nodes.items[cell], (uint32_t)cell);
    size_t cell = id_map_intern(&series->cell_of, node, (uint32_t)series->nodes.count);
    return cell == series->nodes.count ? table_add_cell(table, series_id, node)
                                       : series->values.items + cell * table->columns.count;
}

void table_rest_series(struct table *table, uint32_t series) {
    id_map_free(&table->series.items[series].cell_of);
}

void series_clear(struct series *series) {
    VECTOR_FREE(series->nodes);
    VECTOR_FREE(series->values);
    id_map_free(&series->cell_of);
}

void table_free(struct table *table) {
    for (size_t i = 0; i < table->series.count; i++)
        series_clear(&table->series.items[i]);
    if (table->store)
        VECTOR_FREE(table->store->blocks);
    free(table->store);
    VECTOR_FREE(table->series);
    for (size_t i = 0; i < table->facts.count; i++)
        free(table->facts.items[i].items);
    VECTOR_FREE(table->facts);
    VECTOR_FREE(table->columns);
    VECTOR_FREE(table->nodes);
    id_map_free(&table->child_of);
    id_map_free(&table->series_of);
    free(table);
}
