#include "analysis/parallel/lateness.h"

#include "analysis/engine/arrange.h"
#include "analysis/engine/culprit.h"
#include "analysis/parallel/call_span.h"
#include "analysis/parallel/lateness_pass.h"
#include "model/lateness.h"
#include "names/mpi_calls.h"

#include <math.h>

enum {
    CHAIN_STEPS = 1 << 24 // over all rows, since a pipeline of N ranks has N^2 / 2
};

#define EXPLAINS (1.0 / 3) // of a wait, for something to count as its cause
#define SOME_OF 0.05

// The rank for which one waits longest, outside collectives that synchronise.
struct link {
    uint32_t to; // an index, or NO_ID
    double seconds;
    size_t visitor; // the latest row whose chain came here, from 1
};

struct sorter {
    struct lateness *lateness;
    const struct query *query;
    const struct lateness_numbers *numbers;
    struct id_map index_of; // a rank's, by its number
    struct link *links;     // by index
    double *caused;         // by index: what the mean rank waits for it in collectives
};

static bool is_index(double number, size_t count) {
    return number >= 0 && number < (double)count;
}

static const char *call_of(const struct profile *profile, const struct place_wait *row) {
    return frame_name(profile, (uint32_t)row->call);
}

static size_t count_rows(const struct sorter *sorter, const struct rank_waits *waits) {
    size_t count = 0, frames = sorter->query->profile->frames.count;
    for (const struct place_wait *row = waits->rows;
         count < sorter->numbers->row_count && row->seconds > 0 && isfinite(row->seconds) &&
         is_index(row->caller, frames) && is_index(row->call, frames) && row->peer < NO_ID;
         row++)
        count++;
    return count;
}

static bool is_meeting(const char *call) {
    return mpi_call_named(call).waiting == WAITS_FOR_ALL;
}

static void link_rank(struct sorter *sorter, size_t index) {
    const struct rank_waits *waits = waits_of_rank(sorter->numbers, index);
    size_t count = count_rows(sorter, waits);
    AUTO(id_map_free) struct id_map first_row = {0};
    AUTO_FREE double *sums = allocate(count, sizeof *sums);
    struct link *link = &sorter->links[index];
    link->to = NO_ID;
    for (uint32_t i = 0; i < count; i++) {
        const struct place_wait *row = &waits->rows[i];
        uint32_t peer =
            row->peer >= 0 ? id_map_find(&sorter->index_of, (uint64_t)row->peer) : NO_ID;
        if (peer == NO_ID)
            continue;
        if (is_meeting(call_of(sorter->query->profile, row))) {
            sorter->caused[peer] += row->seconds / (double)sorter->query->ranks.count;
            continue;
        }
        double sum = sums[id_map_intern(&first_row, peer, i)] += row->seconds;
        if (sum > link->seconds)
            *link = (struct link){.to = peer, .seconds = sum};
    }
}

static void add_rows(struct sorter *sorter, size_t index) {
    const struct profile *profile = sorter->query->profile;
    const struct rank_waits *waits = waits_of_rank(sorter->numbers, index);
    for (size_t i = 0, count = count_rows(sorter, waits); i < count; i++) {
        const struct place_wait *row = &waits->rows[i];
        const struct frame *caller = &profile->frames.items[(size_t)row->caller];
        AUTO_FREE char *name =
            culprit_name(sorter->query, (struct culprit){(uint32_t)row->caller, NO_ID});
        VECTOR_PUSH(sorter->lateness->rows,
                    (struct late_wait){.name = listing_copy(&sorter->lateness->texts, name),
                                       .call = call_of(profile, row),
                                       .file = caller->line ? text_of(profile, caller->file) : NULL,
                                       .line = caller->line,
                                       .seconds = row->seconds,
                                       .rank = sorter->query->ranks.items[index].rank->number,
                                       .for_rank = row->peer >= 0 ? row->peer : NAN,
                                       .for_several = row->peer == PEER_SEVERAL,
                                       .in_meeting = is_meeting(call_of(profile, row)),
                                       .origin = NAN});
    }
}

// Returns the steps that it took.
static size_t follow_chain(struct sorter *sorter, struct late_wait *row, size_t visitor) {
    uint32_t at =
        isnan(row->for_rank) ? NO_ID : id_map_find(&sorter->index_of, (uint64_t)row->for_rank);
    if (at == NO_ID)
        return 0;
    struct link *links = sorter->links;
    links[id_map_find(&sorter->index_of, (uint64_t)row->rank)].visitor = visitor;
    double seconds = row->seconds;
    for (row->links = 1;; row->links++) {
        links[at].visitor = visitor;
        if (links[at].to == NO_ID || links[links[at].to].visitor == visitor ||
            links[at].seconds < EXPLAINS * seconds)
            break;
        seconds = links[at].seconds;
        at = links[at].to;
    }
    row->origin = sorter->query->ranks.items[at].rank->number;
    return row->links;
}

static int by_falling_seconds(const void *left, const void *right) {
    const struct late_wait *a = left, *b = right;
    return compare_falling(a->seconds, b->seconds) ?: compare_falling(b->rank, a->rank);
}

static void add_up(struct sorter *sorter, const struct selection *selection) {
    struct lateness *lateness = sorter->lateness;
    double ranks = 0;
    lateness->least_for_peers = lateness->work_in_turns = NAN;
    for (size_t i = 0; i < sorter->query->ranks.count; i++) {
        if (!number_list_admits(&selection->ranks, sorter->query->ranks.items[i].rank->number))
            continue;
        const struct rank_waits *waits = waits_of_rank(sorter->numbers, i);
        ranks++;
        lateness->in_mpi += waits->in_mpi;
        lateness->late += waits->in_meetings + waits->for_peers;
        lateness->untold += waits->untold;
        lateness->in_meetings += waits->in_meetings;
        lateness->passed_on += fmin(sorter->caused[i], waits->for_peers);
        lateness->least_for_peers = fmin(lateness->least_for_peers, waits->for_peers);
        lateness->most_for_peers = fmax(lateness->most_for_peers, waits->for_peers);
        lateness->work += waits->work;
        lateness->work_in_turns = fmin(lateness->work_in_turns, waits->less_work);
        add_rows(sorter, i);
    }
    lateness->known = ranks > 0;
    ranks = fmax(ranks, 1);
    lateness->in_mpi /= ranks;
    lateness->late /= ranks;
    lateness->untold /= ranks;
    lateness->work /= ranks;
    lateness->in_meetings /= ranks;
    lateness->moving = fmax(lateness->in_mpi - lateness->late - lateness->untold, 0);
}

static void sort_out(struct lateness *lateness, const struct query *query,
                     const struct lateness_numbers *numbers, const struct selection *selection) {
    size_t ranks = query->ranks.count;
    AUTO_FREE struct link *links = allocate(ranks, sizeof *links);
    AUTO_FREE double *caused = allocate(ranks, sizeof *caused);
    struct sorter sorter = {lateness, query, numbers, .links = links, .caused = caused};
    for (uint32_t i = 0; i < ranks; i++)
        id_map_intern(&sorter.index_of, query->ranks.items[i].rank->number, i);
    for (size_t i = 0; i < ranks; i++)
        link_rank(&sorter, i);
    add_up(&sorter, selection);
    if (lateness->rows.count)
        qsort(lateness->rows.items, lateness->rows.count, sizeof(struct late_wait),
              by_falling_seconds);
    for (size_t i = 0, steps = 0; i < lateness->rows.count && steps < CHAIN_STEPS; i++)
        steps += follow_chain(&sorter, &lateness->rows.items[i], i + 1);
    id_map_free(&sorter.index_of);
}

static void find_extra_work(struct lateness *lateness, const struct query *query,
                            const struct lateness_numbers *numbers) {
    if (!numbers->of_last)
        return;
    lateness->blame = blame_new(query->profile, *query->selection, NULL, &lateness->texts);
    if (lateness->blame)
        lateness->extra_work =
            blame_difference(lateness->blame, query->table, numbers->of_last, numbers->of_members);
}

void lateness_of(struct lateness *lateness, const struct profile *profile,
                 const struct selection *selection) {
    *lateness = (struct lateness){.known = false};
    if (!extras_exist(profile, &call_site_kind))
        return;
    uint32_t wall = profile_metric_for(profile, MEANING_WALL_TIME);
    const struct selection everything = {
        .metric = wall == NO_ID ? NULL : text_of(profile, profile->metrics.items[wall].name),
        .full_names = selection->full_names};
    AUTO(query_close) struct query query;
    struct error error;
    if (!query_open(&query, profile, &everything, &error) || query.reduced)
        return;
    AUTO(lateness_numbers_free) struct lateness_numbers numbers = lateness_numbers_of(&query);
    sort_out(lateness, &query, &numbers, selection);
    find_extra_work(lateness, &query, &numbers);
}

void lateness_free(struct lateness *lateness) {
    blame_free(lateness->blame);
    VECTOR_FREE(lateness->rows);
    listing_free(&lateness->texts);
    *lateness = (struct lateness){.known = false};
}

// What sets a rank apart over the whole run, and what it does most.
struct whole_work {
    struct causes excesses;
    struct cause main;
};

// The same, of what can have kept another rank waiting in one call.
struct rank_work {
    struct cause excess, main;
};

static struct whole_work whole_work_of(struct blame *blame, uint32_t rank) {
    struct whole_work work = {.main = blame_main_work(blame, rank)};
    blame_rank(blame, rank, 0, &work.excesses);
    return work;
}

// Extra work delays a rank from then on, so it may precede the waits, but cannot follow them.
static struct cause earlier_excess(const struct lateness *lateness, const struct late_wait *row,
                                   const struct causes *excesses, double until_us) {
    const struct query *query = blame_query(lateness->blame);
    AUTO_FREE double *earlier =
        seconds_in_span(query, (uint32_t)row->origin, (struct call_span){0, until_us});
    struct cause greatest = {.excess = 0};
    for (size_t i = 0; i < excesses->list.count; i++) {
        struct cause cause = excesses->list.items[i];
        cause.excess = fmin(cause.excess, blame_time_in(lateness->blame, &cause, earlier));
        if (cause.excess > greatest.excess)
            greatest = cause;
    }
    return greatest;
}

// Without timelines, the whole run has to stand for the time of the waits.
static struct rank_work work_behind(const struct lateness *lateness, const struct late_wait *row,
                                    const struct whole_work *whole) {
    const struct query *query = blame_query(lateness->blame);
    struct call_span span;
    AUTO_FREE double *meanwhile = NULL;
    // A rank without work is also one whose cells a team mate holds.
    if (whole->main.excess > 0 && find_call_span(query, (uint32_t)row->rank, row->call, &span))
        meanwhile = seconds_in_span(query, (uint32_t)row->origin, span);
    if (!meanwhile)
        return (struct rank_work){whole->excesses.list.count ? whole->excesses.list.items[0]
                                                             : (struct cause){.excess = 0},
                                  whole->main};
    const struct table *table = query->table;
    AUTO_FREE double *none = allocate(table->nodes.count, sizeof *none);
    return (struct rank_work){earlier_excess(lateness, row, &whole->excesses, span.until_us),
                              blame_difference(lateness->blame, table, meanwhile, none)};
}

static struct label doing_of(const struct lateness *lateness, const struct late_wait *row,
                             const struct rank_work *work) {
    if (work->excess.excess > EXPLAINS * row->seconds)
        return work->excess.label;
    if (row->in_meeting && row->links == 1 &&
        lateness->extra_work.excess > EXPLAINS * lateness->in_meetings)
        return lateness->extra_work.label;
    // A rank that hardly works is late for another reason, such as the lack of a core.
    return work->main.excess > SOME_OF * row->seconds ? work->main.label
                                                      : (struct label){.name = NULL};
}

const struct late_wait *longest_for_peer(const struct lateness *lateness) {
    for (size_t i = 0; i < lateness->rows.count; i++)
        if (!lateness->rows.items[i].in_meeting)
            return &lateness->rows.items[i];
    return lateness->rows.items;
}

void lateness_name_work(struct lateness *lateness, size_t ranks) {
    if (!lateness->blame || !lateness->rows.count)
        return;
    AUTO(id_map_free) struct id_map index_of = {0}, call_ids = {0}, work_of = {0};
    VECTOR(struct whole_work) wholes = {0};
    VECTOR(struct rank_work) works = {0}; // the longest wait for an origin in a call stands for all
    size_t first = (size_t)(longest_for_peer(lateness) - lateness->rows.items);
    for (size_t i = 0; i <= lateness->rows.count; i++) {
        struct late_wait *row = &lateness->rows.items[i ? i - 1 : first];
        if (isnan(row->origin))
            continue;
        uint32_t index = id_map_find(&index_of, (uint64_t)row->origin);
        if (index == NO_ID && wholes.count < ranks) {
            index = id_map_intern(&index_of, (uint64_t)row->origin, (uint32_t)wholes.count);
            VECTOR_PUSH(wholes, whole_work_of(lateness->blame, (uint32_t)row->origin));
        }
        if (index >= wholes.count)
            continue;
        uint32_t call = id_map_intern(&call_ids, (uintptr_t)row->call, (uint32_t)call_ids.count);
        uint32_t work = id_map_intern(&work_of, id_pair(index, call), (uint32_t)works.count);
        if (work >= works.count)
            VECTOR_PUSH(works, work_behind(lateness, row, &wholes.items[index]));
        row->doing = doing_of(lateness, row, &works.items[work]);
    }
    for (size_t i = 0; i < wholes.count; i++)
        VECTOR_FREE(wholes.items[i].excesses.list);
    VECTOR_FREE(wholes);
    VECTOR_FREE(works);
}
