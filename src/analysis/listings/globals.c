#include "analysis/listings/globals.h"

#include "analysis/engine/reader_pass.h"

#include <math.h>
#include <string.h>

static uint32_t column_for(const struct query *query, enum meaning meaning) {
    return query_column(query, profile_metric_for(query->profile, meaning));
}

static struct spread whole_of(const struct query *query, const struct plan *plan, uint32_t column) {
    if (column == NO_ID)
        return (struct spread){0};
    struct column_spread spread = spread_of_column(query, plan, column);
    column_spread_free(&spread);
    return spread.whole;
}

// The caller frees them.
static double *wholes_of(const struct query *query, const struct plan *plan, uint32_t column) {
    AUTO(rank_reader_close) struct rank_reader reader;
    rank_reader_open(&reader, query, plan, column);
    return reader_pass_each_rank(&reader);
}

static struct spread flop_rate(const struct query *query, const struct plan *plan, uint32_t time) {
    struct spread rate = {0};
    uint32_t flops = column_for(query, MEANING_FLOPS);
    if (flops == NO_ID)
        return rate;
    if (query->reduced) {
        struct spread work = whole_of(query, plan, flops);
        double seconds = whole_of(query, plan, time).sum / work.ranks;
        return (struct spread){work.sum / seconds * 1e-6, NAN, NAN, NAN, NAN, work.ranks, NAN};
    }
    AUTO_FREE double *work = wholes_of(query, plan, flops), *seconds = wholes_of(query, plan, time);
    for (size_t i = 0; i < query->ranks.count; i++)
        spread_add(&rate, work[i] / seconds[i] * 1e-6, query->ranks.items[i].rank->number);
    return rate;
}

static struct spread memory_of(const struct query *query) {
    struct spread memory = {0};
    for (size_t i = 0; i < query->ranks.count; i++)
        spread_add(&memory, query->ranks.items[i].rank->peak_memory,
                   query->ranks.items[i].rank->number);
    return memory;
}

static void add(struct global_figures *figures, const char *name, enum unit unit,
                struct spread spread) {
    if (spread.ranks > 0 && (isfinite(spread.sum) || isfinite(spread.max)))
        VECTOR_PUSH(figures->list,
                    (struct global_figure){name, unit, spread.max, spread.max_rank, spread.min,
                                           spread.sum / spread.ranks, spread.sum});
}

struct global_figures global_figures_of(const struct query *query) {
    struct global_figures figures = {0};
    AUTO(plan_free) struct plan plan;
    plan_start(&plan, query);
    uint32_t time =
        query->timed ? column_for(query, MEANING_TIMER_TIME) : query_column(query, query->metric);
    if (query->timed || query_metric(query)->unit == UNIT_SECONDS)
        add(&figures, "time", UNIT_SECONDS, whole_of(query, &plan, time));
    add(&figures, "flops", UNIT_COUNT, whole_of(query, &plan, column_for(query, MEANING_FLOPS)));
    add(&figures, "MFlop/s", UNIT_COUNT, flop_rate(query, &plan, time));
    add(&figures, "memory", UNIT_BYTES, memory_of(query));
    // PETSc's summary has this counter, which means nothing more than its name says.
    uint32_t objects = query_column(query, profile_find_metric(query->profile, "objects"));
    add(&figures, "objects", UNIT_COUNT, whole_of(query, &plan, objects));
    add(&figures, "messages", UNIT_COUNT,
        whole_of(query, &plan, column_for(query, MEANING_MESSAGES)));
    add(&figures, "volume", UNIT_BYTES,
        whole_of(query, &plan, column_for(query, MEANING_MESSAGE_BYTES)));
    add(&figures, "reductions", UNIT_COUNT,
        whole_of(query, &plan, column_for(query, MEANING_REDUCTIONS)));
    return figures;
}

const struct global_figure *global_figure_named(const struct global_figures *figures,
                                                const char *name) {
    for (size_t i = 0; i < figures->list.count; i++)
        if (!strcmp(figures->list.items[i].name, name))
            return &figures->list.items[i];
    return NULL;
}
