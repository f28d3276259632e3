#include "rundir/tables/samples.h"

#include "rundir/tables/stacks.h"

#include <math.h>

enum {
    COLUMNS = 2 // the time, and then the samples
};

// With less than this in a process, the runtime's time without a stack is not worth a row.
#define NOTABLE_OWN_NS 1e7
// What libc and the kernel may spend on a thread after we have seen the last of it.
#define THREAD_ENDING_NS 5e5

struct samples samples_begin(struct profile *profile, struct symbolizer *symbolizer,
                             enum arena_clock clock) {
    struct samples samples = {.profile = profile,
                              .symbolizer = symbolizer,
                              .table = profile_add_table(profile, SHAPE_TREE),
                              .on_wall_clock = clock == ARENA_CLOCK_WALL};
    if (clock == ARENA_CLOCK_NONE)
        return samples;
    uint32_t metric = profile_metric(profile, samples.on_wall_clock ? "wall" : "cpu",
                                     samples.on_wall_clock ? MEANING_WALL_TIME : MEANING_CPU_TIME,
                                     UNIT_SECONDS, 1e-9, METRIC_STACKS_CHECKED);
    table_column(samples.table, metric, COLUMN_SELF);
    table_column(samples.table, metric, COLUMN_SAMPLES);
    return samples;
}

void sample_totals_add(struct sample_totals *totals, const struct sample_totals *more) {
    totals->samples += more->samples;
    totals->recovered += more->recovered;
    totals->stack_ns += more->stack_ns;
    totals->broken_ns += more->broken_ns;
    totals->truncated_ns += more->truncated_ns;
    totals->unsampled_ns += more->unsampled_ns;
    totals->system_ns += more->system_ns;
    totals->overflow_ns += more->overflow_ns;
    totals->own_ns += more->own_ns;
    totals->cpu_ns += more->cpu_ns;
    totals->unseen_threads_ns += more->unseen_threads_ns;
    totals->threads_missed += more->threads_missed;
    totals->threads_sharing += more->threads_sharing;
    totals->flags |= more->flags;
    totals->clocks |= more->clocks;
}

static void add_cell(struct samples *samples, uint32_t thread, uint32_t node, uint64_t weight_ns,
                     uint64_t count) {
    struct table *table = samples->table;
    uint32_t id = table_series(table, SERIES_THREAD, thread);
    struct series *series = &table->series.items[id];
    VECTOR_PUSH(series->nodes, node);
    VECTOR_PUSH(series->values, (double)weight_ns);
    VECTOR_PUSH(series->values, (double)count);
    samples->totals.samples += (double)count;
}

// Several tallies may have one path. Joining them afterwards takes less than looking each one up.
static void join_equal_cells(struct series *series, uint32_t *cell_of_node) {
    size_t kept = 0;
    for (size_t cell = 0; cell < series->nodes.count; cell++) {
        uint32_t node = series->nodes.items[cell], *known = &cell_of_node[node];
        bool is_new = *known >= kept || series->nodes.items[*known] != node;
        if (is_new)
            series->nodes.items[ *known = (uint32_t)kept++] = node;
        for (size_t i = 0; i < COLUMNS; i++) {
            double *sum = &series->values.items[*known * (size_t)COLUMNS + i];
            *sum = (is_new ? 0 : *sum) + series->values.items[cell * COLUMNS + i];
        }
    }
    series->nodes.count = kept;
    series->values.count = kept * COLUMNS;
}

void samples_end_batch(struct samples *samples) {
    struct table *table = samples->table;
    uint32_t *cell_of_node = allocate(table->nodes.count, sizeof *cell_of_node);
    for (; samples->finished_series < table->series.count; samples->finished_series++)
        join_equal_cells(&table->series.items[samples->finished_series], cell_of_node);
    free(cell_of_node);
}

static void add_loss(struct samples *samples, uint32_t thread, const char *name, uint64_t weight_ns,
                     uint64_t count) {
    if (!weight_ns && !count)
        return;
    uint32_t frame = profile_named_frame(samples->profile, KIND_LOSS, name);
    add_cell(samples, thread, table_child(samples->table, ROOT_NODE, frame), weight_ns, count);
}

static void add_unplaced(struct samples *samples, uint32_t thread,
                         const struct arena_unplaced *time) {
    add_loss(samples, thread, "[unsampled]", time->unsampled_ns, 0);
    add_loss(samples, thread, "[kernel]", time->system_ns, 0);
    add_loss(samples, thread, "[overflow]", time->overflow_ns, time->overflow_samples);
    samples->totals.unsampled_ns += (double)time->unsampled_ns;
    samples->totals.system_ns += (double)time->system_ns;
    samples->totals.overflow_ns += (double)time->overflow_ns;
}

static void add_own_time(struct samples *samples, const struct arena_file *file,
                         const struct id_map *threads) {
    double total = 0;
    for (size_t i = 0; i < file->threads.count; i++)
        total += (double)arena_thread_own_ns(file->threads.items[i]);
    for (size_t i = 0; i < file->threads.count; i++) {
        uint64_t ns = arena_thread_own_ns(file->threads.items[i]);
        uint32_t thread = id_map_find(threads, arena_ref_of(file, file->threads.items[i]));
        if (total < NOTABLE_OWN_NS) {
            add_unplaced(samples, thread, &(struct arena_unplaced){.unsampled_ns = ns});
        } else if (ns) {
            uint32_t frame = profile_named_frame(samples->profile, KIND_FUNCTION, OWN_FUNCTION);
            add_cell(samples, thread, table_child(samples->table, ROOT_NODE, frame), ns, 0);
            samples->totals.own_ns += (double)ns;
        }
    }
}

static void count_tally(struct sample_totals *totals, const struct arena_tally *tally) {
    double weight = (double)tally->weight_ns;
    totals->stack_ns += weight;
    if (tally->walk == ARENA_WALK_TRUNCATED)
        totals->truncated_ns += weight;
    else if (tally->walk == ARENA_WALK_BROKEN || !tally->leaf)
        totals->broken_ns += weight;
    if (tally->recovered)
        totals->recovered += (double)tally->samples;
}

// The node under which a tally's stack hangs: the end of its path of timers.
static uint32_t place_timers(struct samples *samples, const struct timer_paths *timers,
                             const struct arena_tally *tally, struct id_map *placed) {
    uint64_t key = id_pair(tally->thread, tally->timer_path);
    uint32_t node = id_map_find(placed, key);
    if (node != NO_ID)
        return node;
    VECTOR(uint32_t) path = {0};
    for (uint32_t step = id_map_find(&timers->step_of, tally->timer_path); step != NO_ID;
         step = timers->steps[step].parent)
        if (timers->steps[step].frame != NO_ID)
            VECTOR_PUSH(path, step);
    for (node = ROOT_NODE; path.count;) {
        uint32_t step = path.items[--path.count];
        struct frame frame = samples->profile->frames.items[timers->steps[step].frame];
        if (timers->file->timers.items[step]->thread != tally->thread)
            frame.flags = FRAME_INFERRED;
        node = table_child(samples->table, node, profile_frame(samples->profile, frame));
    }
    VECTOR_FREE(path);
    return id_map_intern(placed, key, node);
}

static void add_tallies(struct samples *samples, const struct timer_paths *timers,
                        const struct id_map *threads) {
    const struct arena_file *file = timers->file;
    struct id_map placed = {0};
    struct stacks stacks = {.profile = samples->profile,
                            .symbolizer = samples->symbolizer,
                            .table = samples->table,
                            .file = file};
    for (size_t i = 0; i < file->tallies.count; i++) {
        const struct arena_tally *tally = file->tallies.items[i];
        if (!tally->weight_ns && !tally->samples)
            continue;
        add_cell(samples, id_map_find(threads, tally->thread),
                 stacks_place(&stacks, place_timers(samples, timers, tally, &placed), tally),
                 tally->weight_ns, tally->samples);
        count_tally(&samples->totals, tally);
    }
    stacks_free(&stacks);
    id_map_free(&placed);
}

void samples_add(struct samples *samples, const struct arena_header *header,
                 const struct timer_paths *timers, const struct id_map *threads) {
    const struct arena_file *file = timers->file;
    struct sample_totals *totals = &samples->totals;
    totals->flags |= header->flags & (ARENA_NO_SPACE | ARENA_WITHDRAWN);
    if (header->clock == ARENA_CLOCK_NONE)
        return;
    if ((header->clock == ARENA_CLOCK_WALL) != samples->on_wall_clock) {
        profile_warn(samples->profile, "Some processes were sampled on another clock than the "
                                       "first, and their samples are left out.");
        return;
    }
    totals->clocks |= 1U << header->clock;
    totals->flags |= header->flags;
    totals->cpu_ns += (double)header->cpu_ns;
    totals->unseen_threads_ns += fmax(
        (double)header->unseen_threads_ns - THREAD_ENDING_NS * (double)header->threads_started, 0);
    totals->threads_missed += (double)header->threads_missed;
    add_tallies(samples, timers, threads);
    add_own_time(samples, file, threads);
    add_unplaced(samples, id_map_find(threads, 0), &header->unplaced);
    for (size_t i = 0; i < file->threads.count; i++) {
        const struct arena_thread *thread = file->threads.items[i];
        add_unplaced(samples, id_map_find(threads, arena_ref_of(file, thread)), &thread->unplaced);
        if (!thread->tid)
            totals->threads_sharing += thread->count;
    }
}
