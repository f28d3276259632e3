#include "formats/rundir/timers.h"

#include "formats/rundir/stacks.h"

#include <math.h>
#include <string.h>

enum {
    MAX_COUNTERS = 256
};

static void add_table(struct timers *timers) {
    struct profile *profile = timers->profile;
    struct table *table = timers->table = profile_add_table(profile, SHAPE_TREE);
    uint32_t time = profile_metric(profile, METRIC_TIME, "seconds", 1e-9, METRIC_CONCURRENT);
    uint32_t calls = profile_metric(profile, METRIC_CALLS, "count", 1, 0);
    timers->time = table_column(table, time, COLUMN_TOTAL);
    timers->longest = table_column(table, time, COLUMN_LONGEST);
    timers->calls = table_column(table, calls, COLUMN_CALLS);
    timers->inferred = table_column(table, calls, COLUMN_INFERRED);
}

// NULL unless it is the name of one of MPI's metrics.
static const char *mpi_metric(const char *name) {
    static const char *const names[] = {METRIC_MESSAGES, METRIC_BYTES, METRIC_REDUCTIONS};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(name, names[i]))
            return names[i];
    return NULL;
}

static uint32_t counter_column(struct timers *timers, const char *name) {
    static const char *const taken[] = {"cpu", "wall", METRIC_TIME, METRIC_CALLS};
    const char *prefix = timers->has_mpi && mpi_metric(name) ? "user." : "";
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        prefix = strcmp(name, taken[i]) ? prefix : "user.";
    char *metric = format_text("%s%s", prefix, name);
    uint32_t column = NO_ID;
    if (profile_find_metric(timers->profile, metric) != NO_ID || timers->counters++ < MAX_COUNTERS)
        column = table_column(timers->table, profile_metric(timers->profile, metric, "count", 1, 0),
                              COLUMN_SELF);
    else
        profile_warn(timers->profile, "Counters past the first %d are left out.", MAX_COUNTERS);
    free(metric);
    return column;
}

static void add_amount(struct timers *timers, uint32_t series, uint32_t node, const char *name,
                       double amount) {
    uint32_t column = counter_column(timers, name);
    if (column != NO_ID)
        table_cell(timers->table, series, node)[column] += amount;
}

static uint32_t mpi_column(struct timers *timers, const char *name, const char *unit) {
    return table_column(timers->table, profile_metric(timers->profile, name, unit, 1, 0),
                        COLUMN_SELF);
}

static void add_traffic(struct timers *timers, uint32_t series, uint32_t node,
                        const struct arena_mpi_call *call) {
    if (!timers->has_mpi) {
        timers->has_mpi = true;
        timers->messages = mpi_column(timers, METRIC_MESSAGES, "count");
        timers->bytes = mpi_column(timers, METRIC_BYTES, "bytes");
        timers->reductions = mpi_column(timers, METRIC_REDUCTIONS, "count");
    }
    double *cell = table_cell(timers->table, series, node);
    cell[timers->messages] += (double)call->messages;
    cell[timers->bytes] += (double)call->bytes;
    cell[timers->reductions] += (double)call->reductions;
}

static void add_timer(struct timers *timers, const struct timer_paths *paths, uint32_t index,
                      uint32_t series, uint32_t node) {
    const struct arena_timer *timer = paths->file->timers.items[index];
    const struct timer_step *step = &paths->steps[index];
    if (timer->kind == ARENA_TIMER_COUNTER) {
        char *name = arena_name_text(paths->file, timer->name);
        if (mpi_metric(name))
            VECTOR_PUSH(timers->held,
                        ((struct held_amount){series, node, mpi_metric(name), timer->amount}));
        else
            add_amount(timers, series, node, name, timer->amount);
        free(name);
        return;
    }
    if (timer->amount != 0)
        add_amount(timers, series, node, METRIC_FLOPS, timer->amount);
    if (timer->kind == ARENA_TIMER_BASE)
        return;
    if (timer->kind == ARENA_TIMER_MPI)
        add_traffic(timers, series, node, arena_mpi_call_of(timer));
    timers->overflowed |= timer->kind == ARENA_TIMER_OVERFLOW && !paths->lacked_space;
    double *cell = table_cell(timers->table, series, node);
    cell[timers->time] += step->ns;
    cell[timers->longest] = fmax(cell[timers->longest], step->longest_ns);
    cell[timers->calls] += (double)timer->calls;
    cell[timers->inferred] += step->inferred ? (double)timer->calls : 0;
}

void timers_add(struct timers *timers, const struct timer_paths *paths,
                const struct id_map *threads) {
    const struct arena_file *file = paths->file;
    if (!file->timers.count)
        return;
    if (!timers->table)
        add_table(timers);
    timers->pair_cost = fmax(timers->pair_cost, 2e-9 * paths->ns_per_read);
    if (paths->lived_ns > 0) {
        const struct thread *first = &timers->profile->threads.items[id_map_find(threads, 0)];
        struct rank *rank = &timers->profile->ranks.items[first->rank];
        rank->wall = fmax(rank->wall, paths->lived_ns * 1e-9);
    }
    struct stacks stacks = {
        .profile = timers->profile, .symbolizer = timers->symbolizer, .file = file};
    uint32_t *nodes = allocate(file->timers.count, sizeof *nodes);
    for (uint32_t i = 0; i < file->timers.count; i++) {
        const struct timer_step *step = &paths->steps[i];
        nodes[i] = step->parent == NO_ID ? ROOT_NODE : nodes[step->parent];
        const struct arena_timer *timer = file->timers.items[i];
        if (timer->kind == ARENA_TIMER_MPI)
            nodes[i] = table_child(timers->table, nodes[i],
                                   stacks_function_at(&stacks, arena_mpi_call_of(timer)->caller));
        if (step->frame != NO_ID)
            nodes[i] = table_child(timers->table, nodes[i], step->frame);
        uint32_t thread = id_map_find(threads, timer->thread);
        add_timer(timers, paths, i, table_series(timers->table, SERIES_THREAD, thread), nodes[i]);
    }
    free(nodes);
    stacks_free(&stacks);
}

void timers_finish(struct timers *timers) {
    struct profile *profile = timers->profile;
    if (!timers->table)
        return;
    for (size_t i = 0; i < timers->held.count; i++) {
        struct held_amount held = timers->held.items[i];
        add_amount(timers, held.series, held.node, held.name, held.amount);
    }
    VECTOR_FREE(timers->held);
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        double wall = profile->ranks.items[profile->threads.items[i].rank].wall;
        if (profile->threads.items[i].number == 0 && wall > 0)
            table_cell(timers->table, table_series(timers->table, SERIES_THREAD, i),
                       ROOT_NODE)[timers->time] = round(wall * 1e9);
    }
    profile_set_counter(profile, COUNTER_TIMER_COST, "seconds/call", timers->pair_cost);
    if (timers->overflowed)
        profile_warn(profile,
                     "There was no room for some timers, so their time is under [overflow]. A "
                     "process can have %d paths, %d levels deep.",
                     ARENA_MAX_TIMERS, ARENA_MAX_TIMER_DEPTH);
}
