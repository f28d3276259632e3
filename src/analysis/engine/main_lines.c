#include "analysis/engine/main_lines.h"

#include "analysis/engine/measure.h"

#define NOTABLE_SELF 0.1 // of the total

struct place {
    uint32_t row, line;
};

static bool has_python_rows(const struct plan *plan, const struct row *rows) {
    for (size_t i = 0; i < plan->row_count; i++)
        if (rows[i].label.is_python && !rows[i].label.line)
            return true;
    return false;
}

void mark_main_lines(const struct query *query, const struct plan *plan, bool by_self,
                     struct row *rows) {
    if (query->table->shape != SHAPE_TREE || query->selection->grouping != BY_FUNCTION ||
        !has_python_rows(plan, rows))
        return;
    AUTO(plan_free) struct plan by_line;
    AUTO(id_map_free) struct id_map ids = {0};
    VECTOR(struct place) places = {0};
    plan_start(&by_line, query);
    for (size_t i = 1; i < query->table->nodes.count; i++) {
        struct node node = query->table->nodes.items[i];
        struct frame frame = query->profile->frames.items[node.frame];
        uint32_t row = plan->self_row[i];
        if (row == NO_ID || !rows[row].label.is_python)
            continue;
        if (rows[row].label.function != frame.function) {
            by_line.self_row[i] = by_line.self_row[node.parent];
            continue;
        }
        uint32_t id = id_map_intern(&ids, id_pair(row, frame.line), (uint32_t)places.count);
        if (id == places.count)
            VECTOR_PUSH(places, (struct place){row, frame.line});
        by_line.self_row[i] = by_line.total_row[i] = id;
    }
    by_line.row_count = places.count;
    plan_count_once(&by_line, query);
    double whole;
    AUTO_FREE struct row *lines = measure_values(query, &by_line, &whole);
    AUTO_FREE double *most = allocate(plan->row_count, sizeof *most);
    for (size_t i = 0; i < places.count; i++) {
        struct place place = places.items[i];
        struct row *row = &rows[place.row];
        double cost =
            by_self && row->self >= NOTABLE_SELF * row->total ? lines[i].self : lines[i].total;
        if (cost > most[place.row]) {
            most[place.row] = cost;
            row->label.line = place.line;
        }
    }
    VECTOR_FREE(places);
}
