#include "analysis/parallel/blame.h"

#include "analysis/engine/activities.h"
#include "analysis/engine/arrange.h"
#include "analysis/engine/culprit.h"
#include "analysis/engine/measure.h"
#include "model/states.h"

#include <math.h>

enum {
    CAUSES_PER_RANK = 5,
    LEADERS = 4,
    STANDARD_ERRORS = 2
};

struct blame {
    struct selection selection;
    struct query query;
    struct groups groups;
    struct paths paths;
    struct plan by_group;
    struct column_spread on_paths;
    struct row *group_means;
    bool *inlined;       // by group: on every path
    bool *serves_script; // by group: a library's code, below the user's Python
    uint8_t *parts;      // by path: an enum budget_part; NULL without states
    double per_sample;   // the metric's value, or 0 if it is not sampled
};

static bool *find_inlined(const struct blame *blame) {
    const struct table *table = blame->query.table;
    bool *inlined = allocate(blame->groups.labels.count, sizeof *inlined);
    for (size_t i = 0; i < blame->groups.labels.count; i++)
        inlined[i] = true;
    for (size_t i = 1; i < table->nodes.count; i++)
        if (blame->groups.of_node[i] != NO_ID)
            inlined[blame->groups.of_node[i]] &=
                (blame->query.profile->frames.items[table->nodes.items[i].frame].flags &
                 FRAME_INLINED) != 0;
    return inlined;
}

static bool *find_script_servants(const struct blame *blame) {
    const struct query *query = &blame->query;
    bool *serves = allocate(blame->groups.labels.count, sizeof *serves);
    AUTO_FREE struct culprit *culprits = culprits_of(query);
    for (size_t i = 1; i < query->table->nodes.count; i++) {
        uint32_t group = blame->groups.of_node[i], culprit = culprits[i].frame;
        if (group != NO_ID && culprit != NO_ID && culprit != query->table->nodes.items[i].frame &&
            blame->groups.labels.items[group].function != NO_ID)
            serves[group] |= is_python(query->profile, function_of(query->profile, culprit));
    }
    return serves;
}

static uint8_t *find_parts(const struct blame *blame) {
    AUTO_FREE uint8_t *activities = activities_of(&blame->query, ALL_ACTIVITIES);
    uint8_t *parts = allocate(blame->paths.plan.row_count, 1);
    // Backwards, so that the step itself has the last word, and not what is folded into it.
    for (size_t i = blame->query.table->nodes.count; i-- > 1;)
        if (blame->paths.plan.self_row[i] != NO_ID)
            parts[blame->paths.plan.self_row[i]] = (uint8_t)budget_part(activities[i]);
    return parts;
}

struct blame *blame_new(const struct profile *profile, struct selection selection,
                        const struct lead_thread *leads, struct listing *texts) {
    struct blame *blame = allocate(1, sizeof *blame);
    struct error error;
    blame->selection = selection;
    blame->selection.statistic = STAT_MEAN;
    struct query *query = &blame->query;
    if (!query_open(query, profile, &blame->selection, &error)) {
        free(blame);
        return NULL;
    }
    if (query->table->shape != SHAPE_TREE || query->reduced) {
        query_close(query);
        free(blame);
        return NULL;
    }
    if (leads)
        query_keep_leads(query, leads);
    // Waiting for a core draws out whatever runs, and says nothing about it.
    query_drop_activities(query, IN_MPI | ACTIVITY_BIT(ACTIVITY_CORE) |
                                     ACTIVITY_BIT(ACTIVITY_POLLING) |
                                     (leads || !profile_has_states(profile) ? 0 : FOR_THREADS));
    groups_assign(&blame->groups, query, false, texts);
    paths_from_callers(&blame->paths, query, &blame->groups, true);
    plan_by_steps(&blame->by_group, query, blame->groups.of_node, blame->groups.labels.count);
    plan_count_once(&blame->by_group, query);
    AUTO(listing_free) struct listing totals = {.samples = NAN};
    blame->on_paths =
        spread_of_column(query, &blame->paths.plan, query_column(query, query->metric));
    blame->group_means = measure_rows(query, &blame->by_group, &totals);
    if (totals.samples > 0)
        blame->per_sample = totals.total * (double)query->ranks.count / totals.samples;
    blame->inlined = find_inlined(blame);
    blame->serves_script = find_script_servants(blame);
    blame->parts = leads ? find_parts(blame) : NULL;
    return blame;
}

void blame_free(struct blame *blame) {
    if (!blame)
        return;
    free(blame->inlined);
    free(blame->serves_script);
    free(blame->parts);
    column_spread_free(&blame->on_paths);
    free(blame->group_means);
    plan_free(&blame->by_group);
    paths_free(&blame->paths);
    groups_free(&blame->groups);
    query_close(&blame->query);
    free(blame);
}

const struct query *blame_query(const struct blame *blame) {
    return &blame->query;
}

static void read_rank(struct rank_reader *reader, const struct blame *blame,
                      const struct plan *plan, const struct query_rank *rank) {
    rank_reader_open(reader, &blame->query, plan, query_column(&blame->query, blame->query.metric));
    rank_reader_read(reader, rank->series.items, rank->series.count);
}

static int by_falling_excess(const void *left, const void *right) {
    return compare_falling(((const struct cause *)left)->excess,
                           ((const struct cause *)right)->excess);
}

static bool is_state(const struct blame *blame, const struct label *label) {
    return label->function != NO_ID &&
           is_state_or_file(blame->query.profile->functions.items[label->function].kind);
}

// Self by path, and total by group.
struct work {
    double *on_paths, *on_groups;
};

static void work_free(struct work *work) {
    free(work->on_paths);
    free(work->on_groups);
}

static struct work no_work(const struct blame *blame) {
    return (struct work){allocate(blame->paths.plan.row_count, sizeof(double)),
                         allocate(blame->by_group.row_count, sizeof(double))};
}

static struct work mean_work(const struct blame *blame) {
    struct work work = no_work(blame);
    for (size_t i = 0; i < blame->paths.plan.row_count; i++)
        work.on_paths[i] = reduced_self(&blame->on_paths, i, STAT_MEAN);
    for (size_t i = 0; i < blame->by_group.row_count; i++)
        work.on_groups[i] = blame->group_means[i].total;
    return work;
}

static struct work work_on_nodes(const struct blame *blame, const double *seconds) {
    struct work work = no_work(blame);
    const struct table *table = blame->query.table;
    AUTO_FREE double *below = allocate(table->nodes.count, sizeof *below);
    for (size_t i = table->nodes.count; i-- > 1;) {
        uint32_t path = blame->paths.plan.self_row[i], group = blame->by_group.total_row[i];
        if (path != NO_ID && blame->query.reach[i] == REACH_CHOSEN) {
            work.on_paths[path] += seconds[i];
            below[i] += seconds[i];
        }
        if (group != NO_ID)
            work.on_groups[group] += below[i];
        below[table->nodes.items[i].parent] += below[i];
    }
    return work;
}

// One for each group, by falling excess. The caller frees them.
static struct cause *causes_of(const struct blame *blame, uint32_t rank, struct work own,
                               struct work usual) {
    size_t count = blame->groups.labels.count;
    struct cause *causes = allocate(count, sizeof *causes);
    AUTO_FREE struct suspect *suspects = allocate(count, sizeof *suspects);
    AUTO_FREE double *by_part = allocate(count * PART_COUNT, sizeof *by_part);
    for (size_t i = 0; i < count; i++) {
        causes[i] = (struct cause){.label = blame->groups.labels.items[i],
                                   .rank = rank,
                                   .group = (uint32_t)i,
                                   .total = own.on_groups[i],
                                   .mean = usual.on_groups[i]};
        suspects[i] = (struct suspect){&blame->groups.labels.items[i], blame->inlined[i],
                                       blame->serves_script[i] || is_plumbing(&causes[i].label) ||
                                           is_state(blame, &causes[i].label),
                                       causes[i].total, causes[i].total - causes[i].mean};
    }
    for (uint32_t path = 0; path < blame->paths.group.count; path++) {
        double excess = own.on_paths[path] - usual.on_paths[path];
        if (excess == 0 || blame->paths.group.items[path] == NO_ID)
            continue;
        size_t culprit = culprit_on_path(&blame->paths, path, suspects);
        causes[culprit].excess += excess;
        by_part[culprit * PART_COUNT + (blame->parts ? blame->parts[path] : 0)] += excess;
    }
    for (size_t i = 0; i < count; i++)
        causes[i].part = blame->parts ? largest_part(by_part + i * PART_COUNT) : PART_COUNT;
    qsort(causes, count, sizeof *causes, by_falling_excess);
    return causes;
}

// As causes_of, or NULL if the rank's cells are not at hand.
static struct cause *causes_on(const struct blame *blame, uint32_t rank, struct work usual) {
    const struct query_rank *chosen = NULL;
    for (size_t i = 0; i < blame->query.ranks.count; i++)
        if (blame->query.ranks.items[i].rank->number == rank)
            chosen = &blame->query.ranks.items[i];
    // One rank's cells are quick to load, so they need no summary; and a team mate may hold them.
    if (!chosen || blame->query.profile->summaries->making)
        return NULL;
    AUTO(rank_reader_close) struct rank_reader on_paths, on_groups;
    read_rank(&on_paths, blame, &blame->paths.plan, chosen);
    read_rank(&on_groups, blame, &blame->by_group, chosen);
    return causes_of(blame, rank, (struct work){on_paths.self, on_groups.total}, usual);
}

static struct cause first_function(const struct blame *blame, const struct cause *causes) {
    for (size_t i = 0; causes && i < blame->groups.labels.count && causes[i].excess > 0; i++)
        if (causes[i].label.kind != ROW_OTHER)
            return causes[i];
    return (struct cause){.excess = 0};
}

struct cause blame_main_work(struct blame *blame, uint32_t rank) {
    AUTO(work_free) struct work none = no_work(blame);
    AUTO_FREE struct cause *found = causes_on(blame, rank, none);
    return first_function(blame, found);
}

struct cause blame_difference(struct blame *blame, const struct table *table, const double *own,
                              const double *usual) {
    if (table != blame->query.table)
        return (struct cause){.excess = 0};
    AUTO(work_free)
    struct work more = work_on_nodes(blame, own), less = work_on_nodes(blame, usual);
    AUTO_FREE struct cause *found = causes_of(blame, NO_ID, more, less);
    return first_function(blame, found);
}

double blame_time_in(struct blame *blame, const struct cause *cause, const double *seconds) {
    AUTO(work_free) struct work work = work_on_nodes(blame, seconds);
    return work.on_groups[cause->group];
}

void blame_rank(struct blame *blame, uint32_t rank, double least, struct causes *causes) {
    AUTO(work_free) struct work mean = mean_work(blame);
    AUTO_FREE struct cause *found = causes_on(blame, rank, mean);
    for (size_t i = 0, kept = 0; found && i < blame->groups.labels.count && kept < CAUSES_PER_RANK;
         i++) {
        double error = sqrt(fmax(found[i].mean, found[i].excess) * blame->per_sample);
        if (found[i].excess > fmax(least, STANDARD_ERRORS * error) &&
            found[i].label.kind != ROW_OTHER) {
            VECTOR_PUSH(causes->list, found[i]);
            kept++;
        }
    }
}

void blame_leaders(struct blame *blame, double least, struct causes *causes) {
    AUTO(id_map_free) struct id_map seen = {0};
    while (seen.count < LEADERS) {
        double most = least, rank = NAN;
        for (size_t path = 0; path < blame->paths.group.count; path++) {
            struct spread total = spread_of_total(&blame->on_paths, path);
            double excess = total.max - spread_reduce(&total, STAT_MEAN);
            if (excess > most && !isnan(total.max_rank) &&
                id_map_find(&seen, (uint64_t)total.max_rank) == NO_ID) {
                most = excess;
                rank = total.max_rank;
            }
        }
        if (isnan(rank))
            break;
        id_map_intern(&seen, (uint64_t)rank, 0);
        blame_rank(blame, (uint32_t)rank, least, causes);
    }
    if (causes->list.count)
        qsort(causes->list.items, causes->list.count, sizeof(struct cause), by_falling_excess);
}
