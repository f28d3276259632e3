#include "analysis/parallel/lead_threads.h"

#include "analysis/engine/addend.h"
#include "analysis/engine/culprit.h"
#include "analysis/engine/rank_pass.h"
#include "model/states.h"

#include <string.h>

// A function that takes no more than this beside its polls and its naps is a mere loop.
#define LOOP_BESIDE_POLLS 0.5
#define LOOP_BESIDE_NAPS 0.05

#define IN_A_LOOP (AT_WORK | ACTIVITY_BIT(ACTIVITY_CORE) | ACTIVITY_BIT(ACTIVITY_UNKNOWN))

// Seconds of a function that polls.
struct poller {
    double polls, naps, own[PART_COUNT];
};

struct reading {
    const struct query *query;
    uint8_t *activities;
    bool *in_poll, *is_lost; // by node
    uint32_t *poller_of;     // by node, or NO_ID
    struct poller *pollers;
    size_t poller_count;
};

static void find_pollers(struct reading *reading) {
    const struct query *query = reading->query;
    const struct frame *frames = query->profile->frames.items;
    size_t count = query->table->nodes.count;
    AUTO_FREE struct role *roles = roles_of(query);
    AUTO_FREE struct culprit *culprits = culprits_of(query);
    AUTO(id_map_free) struct id_map pollers = {0};
    reading->in_poll = allocate(count, sizeof *reading->in_poll);
    reading->is_lost = allocate(count, sizeof *reading->is_lost);
    reading->poller_of = allocate(count, sizeof *reading->poller_of);
    for (size_t i = 1; i < count; i++) {
        struct node node = query->table->nodes.items[i];
        reading->is_lost[i] = reading->is_lost[node.parent] ||
                              function_of(query->profile, node.frame)->kind == KIND_LOSS;
        reading->in_poll[i] =
            reading->in_poll[node.parent] || roles[frames[node.frame].function].polls;
        if ((reading->in_poll[i] || reading->activities[i] == ACTIVITY_POLLING) &&
            culprits[i].frame != NO_ID)
            id_map_intern(&pollers, frames[culprits[i].frame].function, (uint32_t)pollers.count);
    }
    for (size_t i = 0; i < count; i++)
        reading->poller_of[i] = i == ROOT_NODE || culprits[i].frame == NO_ID
                                    ? NO_ID
                                    : id_map_find(&pollers, frames[culprits[i].frame].function);
    reading->poller_count = pollers.count;
    reading->pollers = allocate(pollers.count + 1, sizeof *reading->pollers);
}

static void count_loops_as_polling(const struct reading *reading, struct lead_thread *lead) {
    for (size_t i = 0; i < reading->poller_count; i++) {
        const struct poller *poller = &reading->pollers[i];
        double own = 0;
        for (size_t part = 0; part < PART_COUNT; part++)
            own += poller->own[part];
        if (own > LOOP_BESIDE_POLLS * poller->polls + LOOP_BESIDE_NAPS * poller->naps)
            continue;
        lead->polling += own;
        for (size_t part = 0; part < PART_COUNT; part++)
            lead->parts[part] -= poller->own[part];
    }
}

// `setup` gets its seconds in MPI's start-up and shutdown.
static struct lead_thread read_thread(struct reading *reading, uint32_t id, double *setup) {
    const struct query *query = reading->query;
    const struct series *series = table_values(query->table, id);
    uint32_t column = query_column(query, query->metric);
    struct lead_thread lead = {.number = query->profile->threads.items[series->thread].number};
    memset(reading->pollers, 0, (reading->poller_count + 1) * sizeof *reading->pollers);
    for (size_t cell = 0; cell < series->nodes.count; cell++) {
        uint32_t node = series->nodes.items[cell], place = reading->poller_of[node];
        double seconds = addend_seconds(query_cell(query, series, cell, column));
        enum activity activity = reading->activities[node];
        struct poller *poller = &reading->pollers[place == NO_ID ? reading->poller_count : place];
        if (query->reach[node] != REACH_CHOSEN || !(seconds > 0))
            continue;
        if (activity == ACTIVITY_SETUP) {
            *setup += seconds;
            continue;
        }
        if (state_of_node(query->profile, query->table, node) == STATE_CORE)
            lead.without_core += seconds;
        if (activity == ACTIVITY_MPI) {
            lead.in_calls += seconds;
            poller->polls += reading->in_poll[node] ? seconds : 0;
        } else if (activity == ACTIVITY_POLLING) {
            lead.polling += seconds;
            poller->naps += seconds;
        } else {
            lead.parts[budget_part(activity)] += seconds;
            lead.unplaced += reading->is_lost[node] && activity != ACTIVITY_WORK ? seconds : 0;
            poller->own[budget_part(activity)] += ACTIVITY_BIT(activity) & IN_A_LOOP ? seconds : 0;
        }
    }
    count_loops_as_polling(reading, &lead);
    return lead;
}

// A rank that never waits may have no sample in MPI but those of its start-up.
static void read_lead(void *context, const struct query_rank *rank, double *numbers) {
    struct lead_thread best = {0};
    double best_setup = 0;
    for (size_t i = 0; i < rank->series.count; i++) {
        double setup = 0;
        struct lead_thread lead = read_thread(context, rank->series.items[i], &setup);
        double in_mpi = lead.in_calls + lead.polling, most = best.in_calls + best.polling;
        bool is_main = lead.number == 0 && in_mpi > 0;
        if (is_main || i == 0 || in_mpi > most || (most == 0 && setup > best_setup)) {
            best = lead;
            best_setup = setup;
        }
        if (is_main)
            break;
    }
    memcpy(numbers, &best, sizeof best);
}

struct lead_thread *lead_threads_of(const struct query *query) {
    struct reading reading = {.query = query, .activities = activities_of(query, ALL_ACTIVITIES)};
    find_pollers(&reading);
    void *leads = rank_pass_each_rank(
        &(struct rank_pass){.query = query,
                            .name = "lead threads",
                            .width = sizeof(struct lead_thread) / sizeof(double),
                            .read = read_lead,
                            .context = &reading});
    free(reading.activities);
    free(reading.in_poll);
    free(reading.is_lost);
    free(reading.poller_of);
    free(reading.pollers);
    return leads;
}

void query_keep_leads(struct query *query, const struct lead_thread *leads) {
    for (size_t i = 0; i < query->ranks.count; i++) {
        struct query_rank *rank = &query->ranks.items[i];
        size_t kept = 0;
        for (size_t at = 0; at < rank->series.count; at++) {
            uint32_t thread = query->table->series.items[rank->series.items[at]].thread;
            if (query->profile->threads.items[thread].number == leads[i].number)
                rank->series.items[kept++] = rank->series.items[at];
        }
        rank->series.count = kept;
    }
    query->of_lead_threads = true;
}
