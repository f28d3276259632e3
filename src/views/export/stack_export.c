#include "views/export/stack_export.h"

#include "base/quantity.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

#define MOST_FRAMES 1e9

bool export_need_calls(const struct export *export, struct error *error) {
    const struct query *query = export->query;
    return query->table->shape != SHAPE_FLAT ||
           fail(error, "this file is a flat table: it does not say what calls what. --to %s works",
                query->timed && !query->reduced ? "petsc-csv" : "nprof");
}

bool export_need_paths(const struct export *export, struct error *error) {
    return export_need_calls(export, error) &&
           (export->query->table->shape == SHAPE_TREE ||
            fail(error, "this file is a call graph: it has the cost of each call, but no whole "
                        "call paths. --to callgrind works"));
}

bool export_need_room(const struct stacks *stacks, const struct weights *weights,
                      struct error *error) {
    return stacks_frames(stacks, weights->self) <= MOST_FRAMES ||
           fail(error, "this format spells out each path, and these have over a billion frames in "
                       "all. --to callgrind works");
}

const char *export_metric_name(const struct export *export, uint32_t metric) {
    const struct profile *profile = export->query->profile;
    return text_of(profile, profile->metrics.items[metric].name);
}

bool export_is_time(const struct export *export, uint32_t metric) {
    return export->query->profile->metrics.items[metric].unit == UNIT_SECONDS;
}

struct weighing export_weighing(const struct export *export, uint32_t metric, double per_second) {
    return (struct weighing){.column = query_column(export->query, metric),
                             .statistic = export->query->statistic,
                             .per_unit = export_is_time(export, metric) ? per_second : 1};
}

static void note_omissions(struct export *export, uint32_t metric, const struct weights *weights) {
    const char *name = export_metric_name(export, metric);
    if (weights->unknown)
        export_note(export, "The format cannot say `unknown`, so %zu value%s of '%s' count as 0.",
                    weights->unknown, plural((double)weights->unknown), name);
    if (weights->left_out)
        export_note(export, "This leaves out %zu value%s of '%s' too large, or below zero.",
                    weights->left_out, plural((double)weights->left_out), name);
}

static void note_other_sum(struct export *export, struct weighing weighing,
                           const struct weights *weights) {
    double sum = (double)weights->sum;
    if (weights->unknown || weights->left_out || export->query->table->shape != SHAPE_TREE ||
        !(fabs(sum - weights->whole) > 1 + 1e-4 * fabs(weights->whole)))
        return;
    bool extremes = export->query->ranks.count > 1 &&
                    (weighing.statistic == STAT_MAX || weighing.statistic == STAT_MIN);
    export_note(export, "The paths add up to %s of the total, because %s.",
                in_percent(sum / weights->whole).text,
                extremes ? "each has its own extreme over ranks" : "some of them overlap");
}

static bool weigh_own(struct export *export, const struct stacks *stacks, struct weighing weighing,
                      struct weights *weights, struct error *error) {
    const struct query *query = export->query;
    *weights = stacks_weigh(stacks, weighing);
    bool of_extremes = weighing.statistic == STAT_MAX || weighing.statistic == STAT_MIN;
    if (weights->unknown && (!weights->known || (query->reduced && of_extremes)))
        return fail(error, "this file does not give the %s of each path's own '%s'. %s works",
                    statistic_names[weighing.statistic], export_metric_name(export, query->metric),
                    of_extremes ? "--stat mean" : "--to nprof");
    note_omissions(export, query->metric, weights);
    note_other_sum(export, weighing, weights);
    if (weights->rounded && weighing.per_unit < MICROSECONDS)
        export_note(export, "Values were rounded to whole numbers, keeping their sum.");
    return true;
}

bool export_weigh(struct export *export, const struct stacks *stacks, double per_second,
                  struct weights *weights, struct error *error) {
    struct weighing weighing = export_weighing(export, export->query->metric, per_second);
    return weigh_own(export, stacks, weighing, weights, error) &&
           export_need_room(stacks, weights, error);
}

bool export_weigh_all(struct export *export, const struct stacks *stacks, bool allow_negative,
                      bool with_calls, struct weighed_metrics *metrics, struct error *error) {
    const struct query *query = export->query;
    struct weighed_metric own = {.metric = query->metric};
    struct weighing weighing = export_weighing(export, own.metric, NANOSECONDS);
    weighing.allow_negative = allow_negative;
    *metrics = (struct weighed_metrics){0};
    VECTOR_PUSH(metrics->all, own);
    if (!weigh_own(export, stacks, weighing, &metrics->all.items[0].weights, error))
        return false;
    for (uint32_t i = 0; i < query->profile->metrics.count; i++) {
        weighing = export_weighing(export, i, NANOSECONDS);
        weighing.allow_negative = allow_negative;
        if (i == own.metric || weighing.column == NO_ID || !export_may_add_metric(query, i) ||
            (!with_calls && query->table->columns.items[weighing.column].role == COLUMN_CALLS))
            continue;
        struct weighed_metric other = {i, stacks_weigh(stacks, weighing)};
        if (other.weights.unknown && !other.weights.known) {
            export_note(export, "The metric '%s' is left out, as it is unknown for these paths.",
                        export_metric_name(export, i));
            weights_free(&other.weights);
            continue;
        }
        note_omissions(export, i, &other.weights);
        VECTOR_PUSH(metrics->all, other);
    }
    return true;
}

void weighed_metrics_free(struct weighed_metrics *metrics) {
    for (size_t i = 0; i < metrics->all.count; i++)
        weights_free(&metrics->all.items[i].weights);
    VECTOR_FREE(metrics->all);
}

char *export_safe_name(struct export *export, const char *name, const char *reserved,
                       char substitute) {
    char *safe = text_printable(name[strspn(name, " ")] ? name : "[no name]");
    for (char *next = safe; (next = strpbrk(next, reserved));)
        *next = substitute;
    export->renamed |= strcmp(safe, name) != 0;
    return safe;
}
