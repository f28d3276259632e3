#include "analysis/engine/query.h"

#include "analysis/engine/abilities.h"
#include "base/text.h"

#include <string.h>

// For each node, whether its path goes through a match. The caller frees it.
static bool *paths_through(struct query *query, const struct pattern *pattern, const char *option) {
    const struct profile *profile = query->profile;
    const struct table *table = query->table;
    AUTO_FREE bool *matches = allocate(profile->functions.count, sizeof *matches);
    for (size_t i = 0; i < profile->functions.count; i++)
        matches[i] = pattern_matches(pattern, query_name(query, &profile->functions.items[i]));

    bool *through = allocate(table->nodes.count, sizeof *through), any = false;
    for (size_t i = 1; i < table->nodes.count; i++) {
        struct node node = table->nodes.items[i];
        through[i] = through[node.parent] || matches[profile->frames.items[node.frame].function];
        any |= through[i];
    }
    if (!any)
        VECTOR_PUSH(query->warnings,
                    format_text("%s '%s' matches nothing that this metric has measured.", option,
                                pattern_text(pattern)));
    return through;
}

static void drop_paths(struct query *query, const struct pattern *pattern, bool drop_matches) {
    AUTO_FREE bool *through = paths_through(query, pattern, drop_matches ? "--exclude" : "--under");
    for (size_t i = 0; i < query->table->nodes.count; i++)
        if (through[i] == drop_matches)
            query->reach[i] = REACH_DROPPED;
}

// Fills query->reach, and warns of a pattern that matches nothing.
static void mark_reach(struct query *query) {
    const struct selection *selection = query->selection;
    const struct table *table = query->table;
    query->reach = allocate(table->nodes.count, 1);
    memset(query->reach, REACH_CHOSEN, table->nodes.count);
    for (size_t i = 0; i < selection->under.count; i++)
        drop_paths(query, selection->under.items[i], false);
    for (size_t i = 0; i < selection->excluded.count; i++)
        drop_paths(query, selection->excluded.items[i], true);
    for (size_t i = table->nodes.count; query->filters_paths && --i > 0;) {
        uint8_t *parent = &query->reach[table->nodes.items[i].parent];
        if (query->reach[i] != REACH_DROPPED && *parent == REACH_DROPPED)
            *parent = REACH_ON_THE_WAY;
    }
}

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

static bool reject_metric(const struct profile *profile, const char *name, struct error *error) {
    AUTO(buffer_free) struct buffer valid = {0};
    for (size_t i = 0; i < profile->metrics.count; i++)
        text_add_item(&valid, text_of(profile, profile->metrics.items[i].name));
    if (valid.size)
        error_set(error, "this profile has no metric '%s'. Its metrics are %s%s", name, valid.data,
                  text_starts_with(name, "heap-") &&
                          profile_metric_for(profile, MEANING_HEAP_PEAK) == NO_ID
                      ? ". `nestprof memory` says why it has no heap"
                      : "");
    else
        error_set(error, "this profile holds figures of the whole run only, with no functions or "
                         "timers. `nestprof info` shows them");
    return false;
}

static bool has_positive(const struct table *table, uint32_t column) {
    for (uint32_t i = 0; i < table->series.count; i++) {
        const struct series *series = table_values(table, i);
        for (size_t at = column; at < series->values.count; at += table->columns.count)
            if (series->values.items[at] > 0)
                return true;
    }
    return false;
}

bool lacks_own_samples(const struct profile *profile) {
    const struct table *table = profile_table_of(profile, 0);
    uint32_t column = table ? table_find_column(table, 0, COLUMN_SAMPLES) : NO_ID;
    return column != NO_ID && !has_positive(table, column);
}

static uint32_t default_metric(const struct profile *profile) {
    uint32_t time = profile_metric_for(profile, MEANING_TIMER_TIME);
    bool has_choice = time != NO_ID && !profile->summaries->team_has_samples;
    return has_choice && lacks_own_samples(profile) ? time : 0;
}

static bool choose_metric(struct query *query, struct error *error) {
    const struct profile *profile = query->profile;
    const char *name = query->selection->metric;
    query->metric = name ? profile_find_metric(profile, name) : default_metric(profile);
    if (query->metric == NO_ID && name && !strcmp(name, "cpu"))
        query->metric = profile_metric_for(profile, MEANING_CPU_TIME);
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
            AUTO_FREE char *valid = number_list_text(present);
            error_set(error, "this profile has no %s %u. Its %ss are: %s", noun, range.first, noun,
                      *valid ? valid : "not recorded");
            return false;
        }
    }
    return true;
}

static bool check_ranks_and_threads(const struct query *query, struct error *error) {
    const struct profile *profile = query->profile;
    struct number_list ranks = {0}, threads = {0};
    if (!query->selection->ranks.ranges.count && !query->selection->threads.ranges.count)
        return true;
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

static int by_rank_number(const void *left, const void *right) {
    uint32_t a = ((const struct query_rank *)left)->rank->number;
    uint32_t b = ((const struct query_rank *)right)->rank->number;
    return (a > b) - (a < b);
}

// Where among the query's ranks the series belongs, or NULL.
static struct query_rank *owner_of(const struct query *query, const uint32_t *place, uint32_t id) {
    const struct series *series = &query->table->series.items[id];
    if (series->kind != SERIES_THREAD)
        return NULL;
    const struct thread *thread = &query->profile->threads.items[series->thread];
    bool chosen = place[thread->rank] != NO_ID &&
                  number_list_admits(&query->selection->threads, thread->number);
    return chosen ? &query->ranks.items[place[thread->rank]] : NULL;
}

static void hand_out_series(struct query *query, const uint32_t *place) {
    uint32_t count = (uint32_t)query->table->series.count;
    struct query_rank *owner;
    for (uint32_t id = 0; id < count; id++)
        if ((owner = owner_of(query, place, id)))
            owner->series.count++;
    uint32_t *next = query->series = allocate(count, sizeof *next);
    for (size_t i = 0; i < query->ranks.count; i++) {
        owner = &query->ranks.items[i];
        owner->series.items = next;
        next += owner->series.count;
        owner->series.count = 0;
    }
    for (uint32_t id = 0; id < count; id++)
        if ((owner = owner_of(query, place, id)))
            owner->series.items[owner->series.count++] = id;
}

static void add_counting(struct id_map *ranks, const struct query *query, bool counted) {
    for (size_t i = 0; i < query->profile->notes.count; i++) {
        const struct note *note = &query->profile->notes.items[i];
        double number = note->figures[EVENT_RANK];
        if (note->topic == NOTE_EVENT && note->subject == query_metric(query)->name &&
            (note->detail == 1) == counted && number >= 0 && number < NO_ID)
            id_map_intern(ranks, (uint64_t)number, counted);
    }
}

// By the number of a rank: 1 if it counted the metric's event. Empty for any other metric.
static struct id_map counting_ranks(const struct query *query) {
    struct id_map ranks = {0};
    add_counting(&ranks, query, false); // in a sum of runs, one refusal leaves the count short
    add_counting(&ranks, query, true);
    return ranks;
}

// A rank that could not count an event is left out, since it would pass for one that had none.
static bool tell_of_uncounted(struct query *query, struct number_list *ranks, struct error *error) {
    if (!ranks->ranges.count)
        return true;
    const char *name = text_of(query->profile, query_metric(query)->name);
    AUTO_FREE char *numbers = number_list_text(ranks);
    if (!query->ranks.count)
        return fail(error, "%s was not counted on the chosen ranks (%s)", name, numbers);
    VECTOR_PUSH(query->warnings,
                format_text("Ranks on which %s was not counted are left out: %s.", name, numbers));
    return true;
}

static bool choose_series(struct query *query, struct error *error) {
    const struct profile *profile = query->profile;
    AUTO(id_map_free) struct id_map counting = counting_ranks(query);
    AUTO(number_list_free) struct number_list uncounted = {0};
    AUTO_FREE uint32_t *place = allocate(profile->ranks.count, sizeof *place);
    bool sorted = true;
    VECTOR_RESERVE(query->ranks, profile->ranks.count);
    for (size_t i = 0; i < profile->ranks.count; i++) {
        const struct rank *rank = &profile->ranks.items[i];
        bool chosen = number_list_admits(&query->selection->ranks, rank->number);
        if (chosen && counting.count && id_map_find(&counting, rank->number) != 1) {
            number_list_add(&uncounted, rank->number);
            chosen = false;
        }
        place[i] = chosen ? (uint32_t)query->ranks.count : NO_ID;
        if (chosen)
            VECTOR_PUSH(query->ranks, (struct query_rank){.rank = rank});
        sorted &= !i || rank[-1].number < rank->number;
    }
    hand_out_series(query, place);
    if (!sorted)
        qsort(query->ranks.items, query->ranks.count, sizeof *query->ranks.items, by_rank_number);
    return tell_of_uncounted(query, &uncounted, error);
}

bool query_open(struct query *query, const struct profile *profile,
                const struct selection *selection, struct error *error) {
    *query = (struct query){.profile = profile, .selection = selection};
    query->statistic = selection->statistic == STAT_DEFAULT ? STAT_MEAN : selection->statistic;
    if (selection->grouping == BY_RANK) // each is a share of all
        query->statistic = STAT_SUM;
    query->filters_paths = selection->under.count || selection->excluded.count;
    if (!choose_metric(query, error) || !check_ranks_and_threads(query, error))
        return false;
    uint32_t time = profile_metric_for(profile, MEANING_TIMER_TIME);
    query->timed = table_find_column(query->table, time, COLUMN_TOTAL) != NO_ID;
    if (!choose_series(query, error)) {
        query_close(query);
        return false;
    }
    mark_reach(query);
    query->reduced = table_is_reduced(query->table);
    if (query->reduced && selection->statistic == STAT_DEFAULT && !has_statistic(query, STAT_MEAN))
        query->statistic = STAT_MAX;
    if (need_selection(query, error))
        return true;
    query_close(query);
    return false;
}

void query_close(struct query *query) {
    for (size_t i = 0; i < query->warnings.count; i++)
        free(query->warnings.items[i]);
    VECTOR_FREE(query->ranks);
    VECTOR_FREE(query->warnings);
    free(query->series);
    free(query->reach);
    query->series = NULL;
    query->reach = NULL;
}
