#include "views/page/page_choices.h"

#include "analysis/engine/arrange.h"
#include "views/layout/records.h"

enum {
    SMALL_JOB = 16, // ranks, which are all offered
    // The room for all slices, in bytes: that of a few like the first, within these bounds.
    LEAST_ROOM = 450000,
    MOST_ROOM = 3000000,
    ROOM_IN_SLICES = 5,
    // A job of so few ranks has room for each of them, and for the whole, in every metric.
    TINY_JOB = 4,
    ROOM_FOR_RANK = 3, // slices: wall time's is larger than the first, and the heap's are small
    // Work is counted in cells that may have to be read; all slices get about a second of it.
    WORK_OF_NODE = 20,
    MOST_WORK = 10000000,
};

typedef VECTOR(const char *) metric_names;

struct slicer {
    struct json *json;
    const struct page_choices *choices;
    const struct query *whole;
    size_t room, size; // in bytes; the room is 0 until a slice has been measured
    double work;
    bool full;
};

static void offer_rank(struct page_choices *choices, double rank, const char *role) {
    if (isnan(rank))
        return;
    for (size_t i = 0; i < choices->ranks.count; i++)
        if (choices->ranks.items[i].rank == rank)
            return;
    VECTOR_PUSH(choices->ranks, (struct offered_rank){(uint32_t)rank, role});
}

static int by_rising_work(const void *left, const void *right) {
    const struct rank_time *a = left, *b = right;
    return compare_falling(b->useful, a->useful) ?: (a->rank > b->rank) - (a->rank < b->rank);
}

void offer_notable_ranks(struct page_choices *choices, const struct findings *findings,
                         const struct balance *balance) {
    offer_rank(choices, balance->late_rank, "late");
    for (size_t i = 0; i < findings->diagnoses.count; i++)
        offer_rank(choices, findings->diagnoses.items[i].rank, "in a diagnosis");
    AUTO_FREE struct rank_time *times = allocate(balance->times.ranks.count, sizeof *times);
    size_t count = 0;
    for (size_t i = 0; i < balance->times.ranks.count; i++)
        if (!isnan(balance->times.ranks.items[i].useful))
            times[count++] = balance->times.ranks.items[i];
    if (!count)
        return;
    qsort(times, count, sizeof *times, by_rising_work);
    // Among level ranks the extremes are chance, and a label would make too much of them.
    bool differ = !isnan(balance->late_rank);
    offer_rank(choices, times[0].rank, differ ? "least work" : NULL);
    size_t middle = count / 2;
    offer_rank(choices, times[middle].rank, differ ? "median" : NULL);
    offer_rank(choices, times[count - 1].rank, NULL);
}

// The page's own comes first. Those of timers are columns of the timers' table already.
static metric_names metrics_to_offer(const struct query *query) {
    const struct profile *profile = query->profile;
    const struct table *timers =
        profile_table_of(profile, profile_metric_for(profile, MEANING_TIMER_TIME));
    metric_names names = {0};
    VECTOR_PUSH(names, text_of(profile, query_metric(query)->name));
    for (uint32_t i = 0; i < profile->metrics.count; i++) {
        const struct table *table = profile_table_of(profile, i);
        if (i != query->metric && table && table != timers)
            VECTOR_PUSH(names, text_of(profile, profile->metrics.items[i].name));
    }
    return names;
}

static bool is_tiny_job(const struct slicer *slicer) {
    return slicer->choices->ranks.count && slicer->whole->ranks.count <= TINY_JOB;
}

// A slice is drafted apart, since only its size tells whether it fits.
static void write_if_room(struct slicer *slicer, const struct query *query, double rank) {
    struct json *json = slicer->json, before = *json;
    AUTO_FREE char *draft = NULL;
    size_t size = 0;
    json->stream = open_memstream(&draft, &size);
    if (!json->stream)
        abort();
    json_begin_object(json, NULL);
    json_number(json, "rank", rank);
    slicer->choices->write_slice(slicer->choices->context, query);
    json_end_object(json);
    if (fclose(json->stream) != 0)
        abort();
    json->stream = before.stream;
    size_t ranks = slicer->choices->ranks.count;
    size_t slices = is_tiny_job(slicer) ? ROOM_FOR_RANK * (ranks + 1) : ROOM_IN_SLICES;
    if (!slicer->room)
        slicer->room = (size_t)fmin(fmax((double)(size * slices), LEAST_ROOM), MOST_ROOM);
    slicer->size += size;
    slicer->full = slicer->size > slicer->room;
    if (slicer->full)
        *json = before;
    else
        fwrite(draft, 1, size, json->stream);
}

// `rank` is NULL for all the page's ranks.
static void add_slice(struct slicer *slicer, const struct offered_rank *rank, const char *metric) {
    if (slicer->full)
        return;
    const struct profile *profile = slicer->whole->profile;
    const struct table *table = profile_table_of(profile, profile_find_metric(profile, metric));
    if (!table)
        return;
    size_t ranks = rank ? 1 : slicer->whole->ranks.count;
    double work = (double)table->nodes.count * (double)(WORK_OF_NODE + ranks);
    if (slicer->work + work > MOST_WORK)
        return;
    slicer->work += work;
    struct selection selection = *slicer->whole->selection;
    struct number_range range = {rank ? rank->rank : 0, rank ? rank->rank : 0};
    selection.metric = metric;
    if (rank)
        selection.ranks = (struct number_list){.ranges = {.items = &range, .count = 1}};
    AUTO(query_close) struct query query;
    struct error error; // the command that the page gives for a missing slice will tell it
    if (query_open(&query, profile, &selection, &error))
        write_if_room(slicer, &query, rank ? (double)rank->rank : NAN);
}

// Ranks with a role, other metrics, other ranks, and only then both at once.
static void write_slices(struct slicer *slicer, const metric_names *metrics) {
    const struct offered_rank *ranks = slicer->choices->ranks.items;
    size_t rank_count = slicer->choices->ranks.count;
    json_begin_array(slicer->json, "slices");
    size_t notable = 0;
    for (; notable < rank_count && ranks[notable].role; notable++)
        add_slice(slicer, &ranks[notable], metrics->items[0]);
    for (size_t metric = 1; metric < metrics->count; metric++)
        add_slice(slicer, NULL, metrics->items[metric]);
    for (size_t metric = 0; metric < metrics->count; metric++)
        for (size_t i = metric ? 0 : notable; i < rank_count; i++)
            add_slice(slicer, &ranks[i], metrics->items[metric]);
    json_end_array(slicer->json);
}

static void write_offered_rank(struct records *records, const void *item) {
    record_number(records, "rank", ((const struct offered_rank *)item)->rank);
    record_text(records, "role", ((const struct offered_rank *)item)->role);
}

static void write_metric(struct records *records, const void *item) {
    const char *name = *(const char *const *)item;
    AUTO_FREE char *word = text_shell_word(name);
    record_text(records, "name", name);
    record_text(records, "shell_word", word);
}

void write_page_choices(struct json *json, struct page_choices *choices,
                        const struct query *query) {
    bool by_rank = query->ranks.count > 1 && !query->reduced;
    if (!by_rank)
        choices->ranks.count = 0;
    for (size_t i = 0; by_rank && query->ranks.count <= SMALL_JOB && i < query->ranks.count; i++)
        offer_rank(choices, query->ranks.items[i].rank->number, NULL);
    metric_names metrics = metrics_to_offer(query);
    AUTO_FREE char *own_ranks =
        selection_as_options(&(struct selection){.ranks = query->selection->ranks});
    json_begin_object(json, "choices");
    json_text(json, "command", choices->command);
    json_text(json, "own_ranks", own_ranks);
    json_records(json, "ranks", RECORDS_OF(choices->ranks, write_offered_rank));
    json_records(json, "metrics", RECORDS_OF(metrics, write_metric));
    write_slices(&(struct slicer){.json = json, .choices = choices, .whole = query}, &metrics);
    json_end_object(json);
    VECTOR_FREE(metrics);
}
