#include "rundir/tables/timers.h"

#include "base/text.h"
#include "model/meanings.h"
#include "rundir/tables/stacks.h"

#include <math.h>
#include <string.h>

// Any counter of this name counts flops, as the amounts of PETSc's events do.
static uint32_t add_counter(struct profile *profile, const char *metric) {
    enum meaning meaning =
        strcmp(metric, USER_PREFIX METRIC_FLOPS) ? MEANING_COUNTER : MEANING_FLOPS;
    return profile_metric(profile, metric, meaning, UNIT_COUNT, 1, 0);
}

struct timers timers_begin(struct profile *profile, struct symbolizer *symbolizer,
                           const struct buffer *counters) {
    struct table *table = profile_add_table(profile, SHAPE_TREE);
    struct timers timers = {.profile = profile, .symbolizer = symbolizer, .table = table};
    uint32_t time = standard_metric(profile, MEANING_TIMER_TIME, 1e-9);
    uint32_t calls = standard_metric(profile, MEANING_CALLS, 1);
    timers.time = table_column(table, time, COLUMN_TOTAL);
    timers.longest = table_column(table, time, COLUMN_LONGEST);
    timers.calls = table_column(table, calls, COLUMN_CALLS);
    timers.inferred = table_column(table, calls, COLUMN_INFERRED);
    for (size_t at = 0; at < counters->size; at += strlen(counters->data + at) + 1) {
        add_counter(profile, counters->data + at);
        timers.counters++;
    }
    return timers;
}

bool is_user_counter(const char *metric) {
    return text_starts_with(metric, USER_PREFIX);
}

const char *settled_metric_name(const char *metric, bool has_mpi) {
    if (!is_user_counter(metric))
        return metric;
    const char *name = metric + strlen(USER_PREFIX);
    enum meaning meaning = standard_meaning(name);
    bool taken = !strcmp(name, "cpu") || !strcmp(name, "wall") || meaning == MEANING_TIMER_TIME ||
                 meaning == MEANING_CALLS ||
                 (has_mpi && meaning != MEANING_PLAIN && meaning != MEANING_FLOPS);
    return taken ? metric : name;
}

static uint32_t counter_column(struct timers *timers, const char *name) {
    AUTO_FREE char *metric = format_text(USER_PREFIX "%s", name);
    uint32_t id = profile_find_metric(timers->profile, metric);
    if (id == NO_ID && timers->counters++ < MAX_COUNTERS)
        id = add_counter(timers->profile, metric);
    timers->totals.counters_cut |= id == NO_ID;
    return id == NO_ID ? NO_ID : table_column(timers->table, id, COLUMN_SELF);
}

static void add_amount(struct timers *timers, uint32_t series, uint32_t node, const char *name,
                       double amount) {
    uint32_t column = counter_column(timers, name);
    if (column != NO_ID)
        table_cell(timers->table, series, node)[column] += amount;
}

static uint32_t mpi_column(struct timers *timers, enum meaning meaning) {
    return table_column(timers->table, standard_metric(timers->profile, meaning, 1), COLUMN_SELF);
}

static void add_traffic(struct timers *timers, uint32_t series, uint32_t node,
                        const struct arena_mpi_call *call) {
    if (!timers->totals.has_mpi) {
        timers->totals.has_mpi = true;
        timers->messages = mpi_column(timers, MEANING_MESSAGES);
        timers->bytes = mpi_column(timers, MEANING_MESSAGE_BYTES);
        timers->reductions = mpi_column(timers, MEANING_REDUCTIONS);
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
        AUTO_FREE char *name = arena_name_text(paths->file, timer->name);
        add_amount(timers, series, node, name, timer->amount);
        return;
    }
    if (timer->amount != 0)
        add_amount(timers, series, node, METRIC_FLOPS, timer->amount);
    if (timer->kind == ARENA_TIMER_BASE)
        return;
    if (timer->kind == ARENA_TIMER_MPI)
        add_traffic(timers, series, node, arena_mpi_call_of(timer));
    timers->totals.overflowed |= timer->kind == ARENA_TIMER_OVERFLOW && !paths->lacked_space;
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
    timers->totals.any = true;
    timers->setup_ns += paths->setup_ns;
    timers->totals.pair_cost = fmax(timers->totals.pair_cost, 2e-9 * paths->ns_per_read);
    if (paths->lived_ns > 0) {
        const struct thread *first = &timers->profile->threads.items[id_map_find(threads, 0)];
        struct rank *rank = &timers->profile->ranks.items[first->rank];
        rank->wall = fmax(rank->wall, paths->lived_ns * 1e-9);
    }
    struct stacks stacks = {
        .profile = timers->profile, .symbolizer = timers->symbolizer, .file = file};
    AUTO_FREE uint32_t *nodes = allocate(file->timers.count, sizeof *nodes);
    for (uint32_t i = 0; i < file->timers.count; i++) {
        const struct timer_step *step = &paths->steps[i];
        nodes[i] = step->parent == NO_ID ? ROOT_NODE : nodes[step->parent];
        const struct arena_timer *timer = file->timers.items[i];
        if (timer->kind == ARENA_TIMER_MPI) {
            uint32_t direct = stacks_function_at(&stacks, arena_mpi_call_of(timer)->caller);
            nodes[i] = table_child(timers->table, nodes[i],
                                   library_caller_of(paths->callers, timers->profile,
                                                     arena_ref_of(file, timer), direct));
        }
        if (step->frame != NO_ID)
            nodes[i] = table_child(timers->table, nodes[i], step->frame);
        uint32_t thread = id_map_find(threads, timer->thread);
        add_timer(timers, paths, i, table_series(timers->table, SERIES_THREAD, thread), nodes[i]);
    }
    stacks_free(&stacks);
}

void timers_end_rank(struct timers *timers, uint32_t first_thread) {
    timers->totals.setup_cost = fmax(timers->totals.setup_cost, timers->setup_ns * 1e-9);
    timers->setup_ns = 0;
    const struct profile *profile = timers->profile;
    double wall = profile->ranks.items[profile->threads.items[first_thread].rank].wall;
    if (wall > 0)
        table_cell(timers->table, table_series(timers->table, SERIES_THREAD, first_thread),
                   ROOT_NODE)[timers->time] = round(wall * 1e9);
}

void timer_totals_add(struct timer_totals *totals, const struct timer_totals *more) {
    totals->pair_cost = fmax(totals->pair_cost, more->pair_cost);
    totals->setup_cost = fmax(totals->setup_cost, more->setup_cost);
    totals->any |= more->any;
    totals->has_mpi |= more->has_mpi;
    totals->overflowed |= more->overflowed;
    totals->counters_cut |= more->counters_cut;
}

void timers_describe(struct profile *profile, const struct timer_totals *totals) {
    if (totals->any)
        profile_set_counter(profile, COUNTER_TIMER_COST, "seconds/call", totals->pair_cost);
    if (totals->setup_cost > 0)
        profile_set_counter(profile, COUNTER_TIMER_SETUP, "seconds", totals->setup_cost);
    if (totals->counters_cut)
        profile_warn(profile, "Counters past the first %d are left out.", MAX_COUNTERS);
    if (totals->overflowed)
        profile_warn(profile,
                     "There was no room for some timers, so their time is under [overflow]. A "
                     "process can have %d paths, %d levels deep.",
                     ARENA_MAX_TIMERS, ARENA_MAX_TIMER_DEPTH);
}
