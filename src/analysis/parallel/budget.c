#include "analysis/parallel/budget.h"

#include "analysis/engine/addend.h"
#include "analysis/engine/rank_pass.h"
#include "model/states.h"

#include <math.h>
#include <string.h>

#define SCARCE_CORES 3           // times the work, waiting for a core
#define SCARCE_BESIDE_WAITS 0.25 // of the blocked time
#define LEAST_DOUBTED 0.25       // seconds

// A rank's numbers, after those of its activities.
enum {
    NUMBER_THREADS = ACTIVITY_COUNT,
    NUMBER_ABSENT,
    NUMBER_COUNT
};

struct weighing {
    struct crew crew;
    const uint32_t *row_of; // or NULL, for a row for each activity
    size_t row_count;
};

static struct working_threads weigh_rank(struct weighing *weighing, const struct query_rank *rank,
                                         double *rows) {
    struct crew *crew = &weighing->crew;
    const struct query *query = crew->query;
    uint32_t column = query_column(query, query->metric);
    crew_read(crew, rank->series.items, rank->series.count);
    struct working_threads working = working_threads(crew, rank->rank);
    memset(rows, 0, weighing->row_count * sizeof *rows);
    for (size_t i = 0; i < crew->members.count; i++) {
        const struct crew_member *member = &crew->members.items[i];
        const struct series *series = table_values(query->table, member->series);
        double weights[ACTIVITY_COUNT];
        for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
            weights[activity] =
                working_weight(&working, member, activity) * query_metric(query)->scale;
        for (size_t cell = 0; cell < series->nodes.count; cell++) {
            uint32_t node = series->nodes.items[cell];
            uint32_t row = weighing->row_of ? weighing->row_of[node] : crew->activities[node];
            double value = series->values.items[cell * query->table->columns.count + column];
            if (row != NO_ID && query->reach[node] == REACH_CHOSEN && value > 0)
                rows[row] += addend_seconds(value * weights[crew->activities[node]]);
        }
    }
    return working;
}

static void read_rows(void *context, const struct query_rank *rank, double *numbers) {
    weigh_rank(context, rank, numbers);
}

static void read_budget(void *context, const struct query_rank *rank, double *numbers) {
    struct weighing *weighing = context;
    struct working_threads working = weigh_rank(weighing, rank, numbers);
    // Time on no path is under nothing, and no pattern excludes it.
    if (weighing->crew.query->selection->under.count)
        working.absent = working.unseen = 0;
    numbers[ACTIVITY_THREADS] += working.absent;
    numbers[ACTIVITY_UNKNOWN] += working.unseen;
    numbers[NUMBER_THREADS] = working.count;
    numbers[NUMBER_ABSENT] = working.absent;
}

bool query_open_wall(struct query *query, const struct profile *profile,
                     const struct selection *selection, struct selection *copy,
                     struct error *error) {
    *query = (struct query){0};
    if (!profile_has_states(profile))
        return fail(error, "this profile does not tell what the program waited for. Only runs that "
                           "`nestprof run` samples, in a release after 1.0.0, have that");
    *copy = *selection;
    copy->metric = text_of(
        profile, profile->metrics.items[profile_metric_for(profile, MEANING_WALL_TIME)].name);
    return query_open(query, profile, copy, error);
}

struct spread *budget_by_row(const struct query *query, const uint32_t *row_of, size_t row_count) {
    struct weighing weighing = {.row_of = row_of, .row_count = row_count};
    crew_open(&weighing.crew, query);
    struct spread *spreads = rank_pass_spreads(
        &(struct rank_pass){.query = query,
                            .name = "budget by row",
                            .parts = {{row_of, query->table->nodes.count * sizeof *row_of}},
                            .width = row_count,
                            .read = read_rows,
                            .context = &weighing});
    crew_close(&weighing.crew);
    return spreads;
}

static void add_up_parts(struct budget *budget) {
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
        budget->parts[budget_part(activity)] += budget->activities[activity];
        budget->wall += budget->activities[activity];
    }
}

static void average_ranks(struct budgets *budgets, bool whole_ranks) {
    struct budget *run = &budgets->run;
    double count = (double)budgets->ranks.count, longest = 0, mean = 0;
    for (size_t i = 0; i < budgets->ranks.count; i++) {
        const struct budget *rank = &budgets->ranks.items[i].budget;
        for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
            run->activities[activity] += rank->activities[activity] / count;
        run->absent += rank->absent / count;
        run->threads = fmax(run->threads, rank->threads);
        longest = fmax(longest, rank->wall);
        mean += rank->wall / count;
    }
    if (whole_ranks)
        run->activities[ACTIVITY_UNKNOWN] += fmax(longest - mean, 0);
    add_up_parts(run);
}

static void make_unknown(struct budget *budget) {
    budget->wall = budget->threads = budget->absent = NAN;
    for (size_t i = 0; i < PART_COUNT; i++)
        budget->parts[i] = NAN;
    for (size_t i = 0; i < ACTIVITY_COUNT; i++)
        budget->activities[i] = NAN;
}

bool budgets_of(struct budgets *budgets, const struct profile *profile,
                const struct selection *selection) {
    struct selection of_wall;
    struct error error;
    AUTO(query_close) struct query query;
    *budgets = (struct budgets){0};
    if (!query_open_wall(&query, profile, selection, &of_wall, &error) || query.reduced ||
        !query.ranks.count) {
        make_unknown(&budgets->run);
        return false;
    }
    struct weighing weighing = {.row_count = ACTIVITY_COUNT};
    crew_open(&weighing.crew, &query);
    AUTO_FREE double *numbers = rank_pass_each_rank(&(struct rank_pass){.query = &query,
                                                                        .name = "budget",
                                                                        .width = NUMBER_COUNT,
                                                                        .read = read_budget,
                                                                        .context = &weighing});
    crew_close(&weighing.crew);
    for (size_t i = 0; i < query.ranks.count; i++) {
        const double *own = numbers + i * NUMBER_COUNT;
        struct budget budget = {.threads = own[NUMBER_THREADS], .absent = own[NUMBER_ABSENT]};
        memcpy(budget.activities, own, sizeof budget.activities);
        add_up_parts(&budget);
        VECTOR_PUSH(budgets->ranks, (struct rank_budget){query.ranks.items[i].rank, budget});
    }
    average_ranks(budgets, !query.filters_paths);
    return budgets->known = true;
}

// The watcher then gets a core as seldom as the program does, and waking takes long.
const char *budget_doubt(const struct budgets *budgets) {
    const double *parts = budgets->run.parts;
    double blocked = parts[PART_IO] + parts[PART_SLEEP] + parts[PART_LOCK] + parts[PART_CHILD];
    double work = parts[PART_COMPUTE] + parts[PART_SYSTEM];
    bool scarce = parts[PART_CORE] > fmax(SCARCE_CORES * work, SCARCE_BESIDE_WAITS * blocked);
    return budgets->known && scarce && blocked > LEAST_DOUBTED
               ? "Cores were so scarce that blocked threads were seldom looked at, and slow to "
                 "wake. A function's time for files, sleep, locks or children may be off by a "
                 "factor of two or more. Record with free cores for those."
               : NULL;
}

void budgets_free(struct budgets *budgets) {
    VECTOR_FREE(budgets->ranks);
}
