#include "analysis/listings/stage_table.h"

#include "analysis/engine/groups.h"
#include "analysis/engine/rank_reader.h"

#include <math.h>
#include <string.h>

#define MAIN_STAGE "Main Stage"

struct layout {
    struct plan plan;
    VECTOR(struct stage_row) rows; // events as their groups, then the stages
    size_t event_count;
    uint32_t *order;
};

static void lay_out_stages(struct layout *layout, const struct query *query) {
    const struct table *table = query->table;
    AUTO(dictionary_free) struct dictionary names = {0};
    dictionary_intern(&names, MAIN_STAGE, strlen(MAIN_STAGE));
    VECTOR_PUSH(layout->rows, (struct stage_row){.stage = MAIN_STAGE});
    layout->plan.self_row[ROOT_NODE] = (uint32_t)layout->event_count;
    for (size_t i = 1; i < table->nodes.count; i++) {
        const struct function *function = function_of(query->profile, table->nodes.items[i].frame);
        layout->plan.self_row[i] = layout->plan.self_row[table->nodes.items[i].parent];
        if (function->kind != KIND_STAGE || !query->timed)
            continue;
        const char *name = text_of(query->profile, function->name);
        uint32_t row =
            (uint32_t)layout->event_count + dictionary_intern(&names, name, strlen(name));
        if (row == layout->rows.count)
            VECTOR_PUSH(layout->rows, (struct stage_row){.stage = name});
        layout->plan.self_row[i] = layout->plan.calls_row[i] = row;
        layout->plan.total_row[i] = table->shape == SHAPE_FLAT ? row : NO_ID;
    }
}

static int by_stage(const void *left, const void *right, void *rows) {
    uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    const struct stage_row *a = (struct stage_row *)rows + i, *b = (struct stage_row *)rows + j;
    int order = (strcmp(a->stage, MAIN_STAGE) != 0) - (strcmp(b->stage, MAIN_STAGE) != 0);
    order = order ? order : strcmp(a->stage, b->stage);
    order = order ? order : (a->event != NULL) - (b->event != NULL);
    return order ? order : (i > j) - (i < j);
}

static struct layout lay_out(const struct query *query, struct listing *texts) {
    struct groups groups;
    groups_assign(&groups, query, true, texts);
    struct layout layout = {.event_count = groups.labels.count};
    plan_by_steps(&layout.plan, query, groups.of_node, groups.labels.count);
    plan_count_once(&layout.plan, query);
    for (size_t i = 0; i < groups.labels.count; i++) {
        const struct label *label = &groups.labels.items[i];
        VECTOR_PUSH(layout.rows,
                    (struct stage_row){.stage = label->stage ?: MAIN_STAGE, .event = label->name});
    }
    groups_free(&groups);
    lay_out_stages(&layout, query);
    layout.plan.outside_row = NO_ID;
    layout.plan.row_count = layout.rows.count;
    if (layout.plan.total_unknown) {
        layout.plan.total_unknown = reallocate(layout.plan.total_unknown, layout.rows.count, 1);
        memset(layout.plan.total_unknown + layout.event_count, 0,
               layout.rows.count - layout.event_count);
    }
    layout.order = allocate(layout.rows.count, sizeof *layout.order);
    for (uint32_t i = 0; i < layout.rows.count; i++)
        layout.order[i] = i;
    qsort_r(layout.order, layout.rows.count, sizeof *layout.order, by_stage, layout.rows.items);
    return layout;
}

static void read_figure(struct layout *layout, const struct query *query,
                        const struct query_rank *rank, uint32_t metric, size_t place) {
    uint32_t column = query_column(query, metric);
    struct rank_reader reader;
    if (column != NO_ID) {
        rank_reader_open(&reader, query, &layout->plan, column);
        rank_reader_read(&reader, rank->series.items, rank->series.count);
    }
    for (size_t i = 0; i < layout->rows.count; i++) {
        bool own = i >= layout->event_count && query->table->shape != SHAPE_FLAT;
        layout->rows.items[i].figures[place] = column == NO_ID ? NAN
                                               : own           ? reader.self[i]
                                                               : reader.total[i];
    }
    if (column != NO_ID)
        rank_reader_close(&reader);
}

static void read_rank(struct layout *layout, const struct query *query,
                      const struct query_rank *rank) {
    static const enum meaning meanings[STAGE_FIGURES] = {MEANING_CALLS,      MEANING_TIMER_TIME,
                                                         MEANING_MESSAGES,   MEANING_MESSAGE_BYTES,
                                                         MEANING_REDUCTIONS, MEANING_FLOPS};
    for (size_t i = 0; i < STAGE_FIGURES; i++)
        read_figure(layout, query, rank,
                    meanings[i] == MEANING_TIMER_TIME
                        ? query->metric
                        : profile_metric_for(query->profile, meanings[i]),
                    i);
    layout->rows.items[layout->event_count].figures[0] = 1; // the main stage is entered once
}

// A group that no node counts towards, such as a timer before it was split by stage, is no event.
static bool *rows_in_use(const struct layout *layout, const struct query *query) {
    bool *used = allocate(layout->rows.count, sizeof *used);
    for (size_t i = 0; i < query->table->nodes.count; i++)
        if (layout->plan.total_row[i] != NO_ID)
            used[layout->plan.total_row[i]] = true;
    for (size_t i = layout->event_count; i < layout->rows.count; i++)
        used[i] = true;
    return used;
}

void for_each_stage_row(const struct query *query,
                        void (*visit)(const struct stage_row *row, void *context), void *context) {
    AUTO(listing_free) struct listing texts = {0};
    struct layout layout = lay_out(query, &texts);
    AUTO_FREE bool *used = rows_in_use(&layout, query);
    for (uint32_t rank = 0; rank < query->ranks.count; rank++) {
        read_rank(&layout, query, &query->ranks.items[rank]);
        for (size_t i = 0; i < layout.rows.count; i++) {
            struct stage_row *row = &layout.rows.items[layout.order[i]];
            row->rank = rank;
            if (used[layout.order[i]])
                visit(row, context);
        }
    }
    free(layout.order);
    VECTOR_FREE(layout.rows);
    plan_free(&layout.plan);
}
