#include "analysis/query.h"

#include "analysis/abilities.h"
#include "analysis/reach.h"
#include "base/text.h"

#include <string.h>

const char *query_name(const struct query *query, const struct function *function) {
    bool full = query->selection->full_names && function->full_name != NO_TEXT;
    return text_of(query->profile, full ? function->full_name : function->name);
}

uint32_t query_column(const struct query *query, uint32_t metric) {
    static const enum column_role roles[] = {COLUMN_SELF, COLUMN_TOTAL, COLUMN_CALLS};
    uint32_t column = NO_ID;
    for (size_t i = 0; i < COUNT_OF(roles) && column == NO_ID; i++)
        column = table_find_column(query->table, metric, roles[i]);
    return column;
}

bool is_cpu_time(const char *metric) {
    return !strcmp(metric, "cpu") || text_starts_with(metric, "cpu-clock") ||
           text_starts_with(metric, "task-clock");
}

static bool reject_metric(const struct profile *profile, const char *name, struct error *error) {
    struct buffer valid = {0};
    for (size_t i = 0; i < profile->metrics.count; i++)
        text_add_item(&valid, text_of(profile, profile->metrics.items[i].name));
    if (valid.size)
        error_set(error, "this profile has no metric '%s'. Its metrics are %s", name, valid.data);
    else
        error_set(error, "this profile holds figures of the whole run only, with no functions or "
                         "timers. `nestprof info` shows them");
    buffer_free(&valid);
    return false;
}

static bool lacks_samples(const struct profile *profile, uint32_t metric) {
    const struct table *table = profile_table_of(profile, metric);
    uint32_t column = table ? table_find_column(table, metric, COLUMN_SAMPLES) : NO_ID;
    for (size_t i = 0; column != NO_ID && i < table->series.count; i++)
        for (size_t cell = 0; cell < table->series.items[i].nodes.count; cell++)
            if (table->series.items[i].values.items[cell * table->columns.count + column] > 0)
                return false;
    return column != NO_ID;
}

static uint32_t default_metric(const struct profile *profile) {
    uint32_t time = profile_find_metric(profile, METRIC_TIME);
    return time != NO_ID && lacks_samples(profile, 0) ? time : 0;
}

static bool choose_metric(struct query *query, struct error *error) {
    const struct profile *profile = query->profile;
    const char *name = query->selection->metric;
    query->metric = name ? profile_find_metric(profile, name) : default_metric(profile);
    for (uint32_t i = 0; name && query->metric == NO_ID && i < profile->metrics.count; i++)
        if (!strcmp(name, "cpu") && is_cpu_time(text_of(profile, profile->metrics.items[i].name)))
            query->metric = i;
    if (query->metric >= profile->metrics.count)
        return reject_metric(profile, name, error);
    query->table = profile_table_of(profile, query->metric);
    if (!query->table || query_column(query, query->metric) == NO_ID)
        return fail(error, "this profile holds no values of the metric '%s'",
                    text_of(profile, profile->metrics.items[query->metric].name));
    return true;
}

// Each range must hit something, or a typing slip would pass for a rank that did nothing.
static bool check_numbers(const struct number_list *asked, struct number_list *present,
                          const char *noun, struct error *error) {
    for (size_t i = 0; i < asked->ranges.count; i++) {
        struct number_range range = asked->ranges.items[i];
        bool hit = false;
        for (size_t j = 0; j < present->ranges.count && !hit; j++)
            hit = present->ranges.items[j].first >= range.first &&
                  present->ranges.items[j].first <= range.last;
        if (!hit) {
            char *valid = number_list_text(present);
            error_set(error, "this profile has no %s %u. Its %ss are: %s", noun, range.first, noun,
                      *valid ? valid : "not recorded");
            free(valid);
            return false;
        }
    }
    return true;
}

static bool check_ranks_and_threads(const struct query *query, struct error *error) {
    const struct profile *profile = query->profile;
    struct number_list ranks = {0}, threads = {0};
    for (size_t i = 0; i < profile->ranks.count; i++)
        number_list_add(&ranks, profile->ranks.items[i].number);
    for (size_t i = 0; i < profile->threads.count; i++)
        number_list_add(&threads, profile->threads.items[i].number);
    bool valid = check_numbers(&query->selection->ranks, &ranks, "rank", error) &&
                 check_numbers(&query->selection->threads, &threads, "thread", error);
    number_list_free(&ranks);
    number_list_free(&threads);
    return valid;
}

static bool wanted(const struct number_list *list, uint32_t number) {
    return !list->ranges.count || number_list_has(list, number);
}

static int by_rank_number(const void *left, const void *right) {
    uint32_t a = ((const struct query_rank *)left)->rank->number;
    uint32_t b = ((const struct query_rank *)right)->rank->number;
    return (a > b) - (a < b);
}

static void choose_series(struct query *query) {
    const struct profile *profile = query->profile;
    uint32_t *place = allocate(profile->ranks.count, sizeof *place);
    for (size_t i = 0; i < profile->ranks.count; i++) {
        bool chosen = wanted(&query->selection->ranks, profile->ranks.items[i].number);
        place[i] = chosen ? (uint32_t)query->ranks.count : NO_ID;
        if (chosen)
            VECTOR_PUSH(query->ranks, (struct query_rank){.rank = &profile->ranks.items[i]});
    }
    for (uint32_t i = 0; i < query->table->series.count; i++) {
        const struct series *series = &query->table->series.items[i];
        if (series->kind != SERIES_THREAD)
            continue;
        const struct thread *thread = &profile->threads.items[series->thread];
        if (place[thread->rank] != NO_ID && wanted(&query->selection->threads, thread->number))
            VECTOR_PUSH(query->ranks.items[place[thread->rank]].series, i);
    }
    free(place);
    if (query->ranks.count)
        qsort(query->ranks.items, query->ranks.count, sizeof *query->ranks.items, by_rank_number);
}

bool query_open(struct query *query, const struct profile *profile,
                const struct selection *selection, struct error *error) {
    *query = (struct query){.profile = profile, .selection = selection};
    query->statistic = selection->statistic == STAT_DEFAULT ? STAT_MEAN : selection->statistic;
    query->filters_paths = selection->under.count || selection->excluded.count;
    if (!choose_metric(query, error) || !check_ranks_and_threads(query, error))
        return false;
    uint32_t time = profile_find_metric(profile, METRIC_TIME);
    query->timed = table_find_column(query->table, time, COLUMN_TOTAL) != NO_ID &&
                   (profile->metrics.items[time].flags & METRIC_CONCURRENT);
    choose_series(query);
    mark_reach(query);
    query->reduced =
        query->table->series.count && query->table->series.items[0].kind != SERIES_THREAD;
    if (query->reduced && selection->statistic == STAT_DEFAULT && !has_statistic(query, STAT_MEAN))
        query->statistic = STAT_MAX;
    if (need_selection(query, error))
        return true;
    query_close(query);
    return false;
}

void query_close(struct query *query) {
    for (size_t i = 0; i < query->ranks.count; i++)
        VECTOR_FREE(query->ranks.items[i].series);
    for (size_t i = 0; i < query->warnings.count; i++)
        free(query->warnings.items[i]);
    VECTOR_FREE(query->ranks);
    VECTOR_FREE(query->warnings);
    free(query->reach);
}
