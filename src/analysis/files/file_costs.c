#include "analysis/files/file_costs.h"

#include "analysis/engine/activities.h"
#include "analysis/engine/arrange.h"
#include "analysis/files/file_pass.h"
#include "analysis/parallel/budget.h"
#include "model/states.h"

#include <math.h>

// Another rank may have this share of the busiest's time, which is still said to be alone.
#define NEXT_TO_NONE 0.2

static const struct io_totals unknown_totals = {NAN, NAN, NAN, NAN};

// A piece with its figures over all ranks, in one of several groups.
struct item {
    const struct piece *piece;
    uint32_t group;
    double time, calls, bytes, size;
};

struct items {
    struct item *first;
    size_t count;
};

struct assembly {
    struct file_costs *costs;
    const struct query *query;
    struct file_map map;
    struct file_sums sums;
    double *system_sizes; // by user; 0 when unknown
};

static const char *name_in(struct assembly *assembly, const struct dictionary *names, uint32_t id) {
    const char *name = dictionary_text(names, id);
    return *name ? listing_copy(&assembly->costs->texts, name) : NULL;
}

static int by_group_and_size(const void *left, const void *right) {
    const struct item *a = left, *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    return compare_falling(b->size, a->size) ?: (a->piece > b->piece) - (a->piece < b->piece);
}

static bool is_usual(const struct file_cost *cost, const struct item *item) {
    return item->piece->operation == cost->operation && item->piece->way == cost->way;
}

static void find_usual_call(struct file_cost *cost, struct items items) {
    double of_operation[OPERATION_COUNT] = {0}, of_way[OPERATION_COUNT][WAY_COUNT] = {0};
    for (const struct item *item = items.first; item < items.first + items.count; item++) {
        of_operation[item->piece->operation] += item->time;
        of_way[item->piece->operation][item->piece->way] += item->time;
    }
    for (enum operation operation = 0; operation < OPERATION_COUNT; operation++)
        if (of_operation[operation] > of_operation[cost->operation])
            cost->operation = operation;
    for (enum way way = 0; way < WAY_COUNT; way++)
        if (of_way[cost->operation][way] > of_way[cost->operation][cost->way])
            cost->way = way;
}

// The median by time, of the usual operation, or of any where that has no size. Items come by size.
static double usual_size(const struct file_cost *cost, struct items items) {
    bool any = cost->operation != OPERATION_READ && cost->operation != OPERATION_WRITE;
    double left = 0, size = NAN;
    for (const struct item *item = items.first; item < items.first + items.count; item++)
        if (item->size > 0 && (any || item->piece->operation == cost->operation))
            left += item->time / 2;
    for (const struct item *item = items.first; item < items.first + items.count && left > 0;
         item++)
        if (item->size > 0 && (any || item->piece->operation == cost->operation)) {
            left -= item->time;
            size = item->size;
        }
    return size;
}

static const struct piece *costliest_piece(const struct file_cost *cost, struct items items) {
    const struct item *best = NULL;
    for (const struct item *item = items.first; item < items.first + items.count; item++)
        if (is_usual(cost, item) && (!best || item->time > best->time))
            best = item;
    return (best ?: items.first)->piece;
}

// A counted call has no line, but the samples inside it have.
static struct culprit sampled_culprit(const struct file_map *map, const struct piece *piece) {
    if (!piece->counted || piece->row == NO_ID)
        return piece->culprit;
    struct sampled_place place = map->rows.items[piece->row].sampled[piece->operation];
    return place.seen && !place.several ? place.culprit : piece->culprit;
}

static void name_place(struct assembly *assembly, struct file_cost *cost,
                       const struct piece *piece) {
    const struct profile *profile = assembly->query->profile;
    struct culprit culprit = sampled_culprit(&assembly->map, piece);
    cost->path = name_in(assembly, &assembly->map.files, piece->file);
    cost->files = cost->path ? (double)assembly->map.files_in.items[piece->file] : NAN;
    cost->place.function = NO_ID;
    if (piece->row != NO_ID)
        cost->place.name =
            name_in(assembly, &assembly->map.users, assembly->map.rows.items[piece->row].user);
    if (culprit.frame != NO_ID) {
        struct frame frame = profile->frames.items[culprit.frame];
        cost->place.function = frame.function;
        cost->place.file = frame.file ? text_of(profile, frame.file) : NULL;
        cost->place.line = frame.line;
    }
    AUTO_FREE char *call = culprit_call(assembly->query, culprit);
    cost->call = listing_copy(&assembly->costs->texts, call);
}

static struct file_cost describe(struct assembly *assembly, struct items items) {
    struct file_cost cost = {
        .seconds = NAN, .longest = NAN, .longest_rank = NAN, .recoverable = NAN};
    bool any_counted = false, any_missed = false;
    for (const struct item *item = items.first; item < items.first + items.count; item++) {
        const struct piece *piece = item->piece;
        cost.calls += piece->is_request ? item->calls : 0;
        cost.bytes += item->bytes;
        any_counted |= piece->counted && piece->is_request;
        any_missed |= !piece->counted && piece->operation != OPERATION_SYNC &&
                      piece->operation != OPERATION_METADATA;
    }
    if (!any_counted || any_missed)
        cost.calls = cost.bytes = NAN;
    find_usual_call(&cost, items);
    cost.request_size = usual_size(&cost, items);
    name_place(assembly, &cost, costliest_piece(&cost, items));
    return cost;
}

static double recoverable(const struct assembly *assembly, const struct spread *time,
                          const struct spread *rest) {
    return assembly->map.wall ? fmax(fmin(time->max, assembly->costs->wall - rest->max), 0) : NAN;
}

static void finish_row(struct assembly *assembly, uint32_t row, struct file_cost cost) {
    cost.seconds = spread_reduce(&assembly->sums.row_time[row], assembly->query->statistic);
    VECTOR_PUSH(assembly->costs->rows, cost);
}

static void finish_system_calls(struct assembly *assembly, uint32_t user, struct file_cost cost) {
    assembly->system_sizes[user] = cost.request_size;
}

static void finish_function(struct assembly *assembly, uint32_t user, struct file_cost cost) {
    const struct spread *time = &assembly->sums.user_time[user];
    cost.seconds = spread_reduce(time, assembly->query->statistic);
    cost.system_size = assembly->system_sizes[user] > 0 ? assembly->system_sizes[user] : NAN;
    cost.longest = time->max;
    cost.longest_rank = time->max_rank;
    cost.on_one_rank = time->ranks > 1 && time->sum - time->max < NEXT_TO_NONE * time->max;
    cost.recoverable = recoverable(assembly, time, &assembly->sums.user_rest[user]);
    VECTOR_PUSH(assembly->costs->functions, cost);
}

static void finish_mpi_file(struct assembly *assembly, uint32_t file, struct file_cost cost) {
    (void)file;
    if (cost.calls > 0)
        VECTOR_PUSH(assembly->costs->mpi_files, cost);
}

static uint32_t row_of(const struct file_map *map, const struct piece *piece) {
    (void)map;
    return piece->row;
}

static uint32_t user_of(const struct file_map *map, const struct piece *piece) {
    return piece->row == NO_ID ? NO_ID : map->rows.items[piece->row].user;
}

static uint32_t user_inside_mpi(const struct file_map *map, const struct piece *piece) {
    (void)map;
    return piece->row == NO_ID && !piece->counted ? piece->user : NO_ID;
}

static uint32_t counted_file_of(const struct file_map *map, const struct piece *piece) {
    (void)map;
    return piece->counted ? piece->file : NO_ID;
}

static void gather(struct assembly *assembly,
                   uint32_t (*group_of)(const struct file_map *, const struct piece *),
                   void (*finish)(struct assembly *, uint32_t group, struct file_cost)) {
    const struct file_map *map = &assembly->map;
    AUTO_FREE struct item *items = allocate(map->pieces.count, sizeof *items);
    size_t count = 0;
    for (size_t i = 0; i < map->pieces.count; i++) {
        const struct piece *piece = &map->pieces.items[i];
        struct item item = {piece,
                            group_of(map, piece),
                            assembly->sums.piece_time[i].sum,
                            assembly->sums.piece_calls[i].sum,
                            assembly->sums.piece_bytes[i].sum,
                            piece->size};
        if (item.calls > 0)
            item.size = round(item.bytes / item.calls);
        if (item.group != NO_ID && (item.time > 0 || item.calls > 0))
            items[count++] = item;
    }
    qsort(items, count, sizeof *items, by_group_and_size);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && items[end].group == items[first].group)
            end++;
        finish(assembly, items[first].group,
               describe(assembly, (struct items){items + first, end - first}));
    }
}

static int by_falling_seconds(const void *left, const void *right) {
    const struct file_cost *a = left, *b = right;
    return compare_falling(a->seconds, b->seconds) ?: compare_falling(a->bytes, b->bytes)
               ?: strcmp(a->path ?: "", b->path ?: "")
                      ?: strcmp(a->place.name ?: "", b->place.name ?: "");
}

static void sort_costs(struct file_cost *costs, size_t count) {
    if (count)
        qsort(costs, count, sizeof *costs, by_falling_seconds);
}

static struct io_totals mpi_totals(const struct assembly *assembly) {
    struct io_totals totals = {0};
    for (size_t i = 0; i < assembly->map.pieces.count; i++) {
        const struct piece *piece = &assembly->map.pieces.items[i];
        bool reads = piece->operation == OPERATION_READ;
        if (!piece->counted || !piece->is_request)
            continue;
        *(reads ? &totals.read_calls : &totals.write_calls) += assembly->sums.piece_calls[i].sum;
        *(reads ? &totals.read_bytes : &totals.write_bytes) += assembly->sums.piece_bytes[i].sum;
    }
    return totals;
}

static void add_up(struct assembly *assembly) {
    struct file_costs *costs = assembly->costs;
    assembly->sums = file_sums_of(&assembly->map);
    gather(assembly, row_of, finish_row);
    assembly->system_sizes = allocate(assembly->map.users.entries.count, sizeof(double));
    gather(assembly, user_inside_mpi, finish_system_calls);
    gather(assembly, user_of, finish_function);
    free(assembly->system_sizes);
    gather(assembly, counted_file_of, finish_mpi_file);
    sort_costs(costs->rows.items, costs->rows.count);
    sort_costs(costs->functions.items, costs->functions.count);
    sort_costs(costs->mpi_files.items, costs->mpi_files.count);
    if (assembly->map.wall)
        costs->seconds = spread_reduce(assembly->sums.whole, assembly->query->statistic);
    costs->recoverable = recoverable(assembly, assembly->sums.whole, assembly->sums.whole_rest);
    if (assembly->map.timers)
        costs->mpi = mpi_totals(assembly);
    file_sums_free(&assembly->sums);
}

static void assemble(struct file_costs *costs, const struct query *wall,
                     const struct query *timers) {
    struct assembly assembly = {.costs = costs, .query = wall ?: timers};
    listing_start(&costs->texts, assembly.query);
    for (size_t i = 0; i < assembly.query->ranks.count; i++)
        costs->wall = fmax(costs->wall, assembly.query->ranks.items[i].rank->wall);
    costs->seconds = wall ? 0 : NAN;
    costs->mpi = timers ? (struct io_totals){0} : unknown_totals;
    file_map_build(&assembly.map, wall, timers);
    if (assembly.map.pieces.count)
        add_up(&assembly);
    costs->known = wall || costs->rows.count;
    file_map_free(&assembly.map);
}

static struct io_totals process_totals(const struct profile *profile,
                                       const struct selection *selection) {
    if (selection_splits_ranks(selection) ||
        (selection->ranks.ranges.count && profile->ranks.count > 1))
        return unknown_totals;
    return (struct io_totals){profile_counter(profile, COUNTER_READ_CALLS),
                              profile_counter(profile, COUNTER_READ_BYTES),
                              profile_counter(profile, COUNTER_WRITE_CALLS),
                              profile_counter(profile, COUNTER_WRITE_BYTES)};
}

bool file_costs_of(struct file_costs *costs, const struct profile *profile,
                   const struct selection *selection, struct error *error) {
    *costs = (struct file_costs){.seconds = NAN,
                                 .recoverable = NAN,
                                 .wall = NAN,
                                 .process = process_totals(profile, selection),
                                 .mpi = unknown_totals};
    struct selection of_wall, of_timers = *selection;
    struct error ignored;
    AUTO(query_close) struct query wall = {0};
    AUTO(query_close) struct query timers = {0};
    bool sampled = profile_has_states(profile);
    if (sampled && !query_open_wall(&wall, profile, selection, &of_wall, error))
        return false;
    // A timer has no stack, so it cannot tell whether it is under a function.
    of_timers.metric = METRIC_TIME;
    bool timed = has_mpi_calls(profile) && !selection->under.count && !selection->excluded.count &&
                 query_open(&timers, profile, &of_timers, sampled ? &ignored : error);
    if (!sampled && !timed && timers.profile)
        return false;
    timed = timed && timers.timed && !timers.reduced;
    if (sampled || timed)
        assemble(costs, sampled ? &wall : NULL, timed ? &timers : NULL);
    if (!sampled)
        VECTOR_PUSH(costs->texts.warnings,
                    costs->known ? "This profile has the time of MPI-IO, but not of other files."
                                 : "This profile does not tell what files cost. Only runs that "
                                   "`nestprof run` samples, in a release after 1.0.0, do.");
    return true;
}

void file_costs_free(struct file_costs *costs) {
    listing_free(&costs->texts);
    VECTOR_FREE(costs->rows);
    VECTOR_FREE(costs->functions);
    VECTOR_FREE(costs->mpi_files);
}
