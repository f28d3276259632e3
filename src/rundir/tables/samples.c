#include "rundir/tables/samples.h"

#include "base/text.h"
#include "model/meanings.h"
#include "rundir/tables/events.h"
#include "rundir/tables/instruction_mix.h"
#include "rundir/tables/python_code.h"
#include "rundir/tables/stacks.h"

#include <math.h>
#include <string.h>

// With less than this in a process, the runtime's time without a stack is not worth a row.
#define NOTABLE_OWN_NS 1e7
// Threads without a timer that used less than this in a process have hidden nothing.
#define NOTABLE_MISSED_NS 2e7
// What libc and the kernel may spend on a thread after we have seen the last of it.
#define THREAD_ENDING_NS 5e5

#define IN_KERNEL "[kernel]"

// Where a source's tallies go in the table. A metric's samples are in the column after its value.
struct source_columns {
    size_t count;
    uint32_t of_metric[ARENA_MAX_METRICS];
};

static const struct source_columns sampler_columns = {.count = 1}; // the table's first

// A name that belongs to the timers, the heap or the sampler gets a prefix, so that their values
// stay apart.
static uint32_t add_columns(struct samples *samples, const struct arena_metric *described,
                            bool of_sampler) {
    const char *own = described->name;
    bool taken = standard_meaning(own) != MEANING_PLAIN || text_starts_with(own, USER_PREFIX) ||
                 text_starts_with(own, "heap-") ||
                 (!of_sampler && (!strcmp(own, "cpu") || !strcmp(own, "wall")));
    AUTO_FREE char *name = format_text("%s%s", taken ? "source." : "", own);
    enum unit unit = unit_named(described->unit);
    // An event of the processor means what it does in perf's files.
    enum meaning meaning = !*described->meaning && unit == UNIT_COUNT
                               ? meaning_of_event(name, unit)
                               : meaning_named(described->meaning);
    uint32_t metric = profile_metric(samples->profile, name, meaning, unit, described->scale,
                                     METRIC_STACKS_CHECKED);
    uint32_t column = table_column(samples->table, metric, COLUMN_SELF);
    table_column(samples->table, metric, COLUMN_SAMPLES);
    return column;
}

struct samples samples_begin(struct profile *profile, struct symbolizer *symbolizer,
                             enum arena_clock clock) {
    struct samples samples = {.profile = profile,
                              .symbolizer = symbolizer,
                              .table = profile_add_table(profile, SHAPE_TREE),
                              .on_wall_clock = clock == ARENA_CLOCK_WALL};
    // An arena has the sampler's time even without a tally, and so without a description.
    static const struct arena_metric cpu = ARENA_CPU_METRIC, wall = ARENA_WALL_METRIC;
    if (clock != ARENA_CLOCK_NONE)
        add_columns(&samples, samples.on_wall_clock ? &wall : &cpu, true);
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
    totals->unwatched_ns += more->unwatched_ns;
    totals->threads_missed += more->threads_missed;
    totals->threads_sharing += more->threads_sharing;
    totals->flags |= more->flags;
    totals->clocks |= more->clocks;
}

// Returns its place in the thread's series.
static uint32_t add_cell(struct samples *samples, uint32_t thread, uint32_t node,
                         const struct source_columns *columns, const uint64_t *values,
                         uint64_t count) {
    struct table *table = samples->table;
    uint32_t series = table_series(table, SERIES_THREAD, thread);
    double *cell = table_add_cell(table, series, node);
    for (size_t i = 0; i < columns->count; i++) {
        cell[columns->of_metric[i]] = (double)values[i];
        cell[columns->of_metric[i] + 1] = (double)count;
    }
    return (uint32_t)table->series.items[series].nodes.count - 1;
}

// With states, the wall clock's samples reach the table through `wall` alone.
static void add_sampled(struct samples *samples, struct wall *wall, struct sampled_time time,
                        const struct source_columns *columns, const uint64_t *values) {
    time.cell = samples->on_wall_clock && wall_has_clocks(wall, time.thread)
                    ? NO_ID
                    : add_cell(samples, id_map_find(wall->threads, time.thread), time.node, columns,
                               values, time.samples);
    wall_add_sampled(wall, time);
}

static void add_time(struct samples *samples, struct wall *wall, arena_ref thread,
                     enum function_kind kind, const char *name, uint64_t ns, uint64_t count) {
    if (!ns && !count)
        return;
    uint32_t frame = profile_named_frame(samples->profile, kind, name);
    add_sampled(samples, wall,
                (struct sampled_time){.thread = thread,
                                      .node = table_child(samples->table, ROOT_NODE, frame),
                                      .in_kernel = !strcmp(name, IN_KERNEL),
                                      .ns = ns,
                                      .samples = count},
                &sampler_columns, &ns);
    samples->totals.samples += (double)count;
}

// Several tallies may have one path. Joining them afterwards takes less than looking each one up.
static void join_equal_cells(struct series *series, size_t width, uint32_t *cell_of_node) {
    size_t kept = 0;
    for (size_t cell = 0; cell < series->nodes.count; cell++) {
        uint32_t node = series->nodes.items[cell], *known = &cell_of_node[node];
        bool is_new = *known >= kept || series->nodes.items[*known] != node;
        if (is_new)
            series->nodes.items[ *known = (uint32_t)kept++] = node;
        for (size_t i = 0; i < width; i++) {
            double *sum = &series->values.items[*known * width + i];
            *sum = (is_new ? 0 : *sum) + series->values.items[cell * width + i];
        }
    }
    series->nodes.count = kept;
    series->values.count = kept * width;
}

void samples_end_batch(struct samples *samples) {
    struct table *table = samples->table;
    AUTO_FREE uint32_t *cell_of_node = allocate(table->nodes.count, sizeof *cell_of_node);
    for (; samples->finished_series < table->series.count; samples->finished_series++)
        join_equal_cells(&table->series.items[samples->finished_series], table->columns.count,
                         cell_of_node);
}

static void add_unplaced(struct samples *samples, struct wall *wall, arena_ref thread,
                         const struct arena_unplaced *time) {
    add_time(samples, wall, thread, KIND_LOSS, UNSAMPLED, time->unsampled_ns, 0);
    add_time(samples, wall, thread, KIND_LOSS, IN_KERNEL, time->system_ns, 0);
    add_time(samples, wall, thread, KIND_LOSS, "[overflow]", time->overflow_ns,
             time->overflow_samples);
    samples->totals.unsampled_ns += (double)time->unsampled_ns;
    samples->totals.system_ns += (double)time->system_ns;
    samples->totals.overflow_ns += (double)time->overflow_ns;
}

static void add_own_time(struct samples *samples, const struct arena_file *file,
                         struct wall *wall) {
    double total = 0;
    for (size_t i = 0; i < file->threads.count; i++)
        total += (double)arena_thread_own_ns(file->threads.items[i]);
    for (size_t i = 0; i < file->threads.count; i++) {
        uint64_t ns = arena_thread_own_ns(file->threads.items[i]);
        arena_ref thread = arena_ref_of(file, file->threads.items[i]);
        if (total < NOTABLE_OWN_NS) {
            add_unplaced(samples, wall, thread, &(struct arena_unplaced){.unsampled_ns = ns});
        } else {
            add_time(samples, wall, thread, KIND_FUNCTION, OWN_FUNCTION, ns, 0);
            samples->totals.own_ns += (double)ns;
        }
    }
}

static void count_tally(struct sample_totals *totals, const struct arena_tally *tally) {
    double weight = (double)tally->values[0];
    totals->samples += (double)tally->samples;
    totals->stack_ns += weight;
    if (tally->walk == ARENA_WALK_TRUNCATED)
        totals->truncated_ns += weight;
    else if (tally->walk == ARENA_WALK_BROKEN || !tally->leaf)
        totals->broken_ns += weight;
    if (tally->recovered)
        totals->recovered += (double)tally->samples;
}

uint32_t samples_place_timers(struct samples *samples, const struct timer_paths *timers,
                              arena_ref thread, arena_ref timer_path, struct id_map *placed) {
    uint64_t key = id_pair(thread, timer_path);
    uint32_t node = id_map_find(placed, key);
    if (node != NO_ID)
        return node;
    VECTOR(uint32_t) path = {0};
    for (uint32_t step = id_map_find(&timers->step_of, timer_path); step != NO_ID;
         step = timers->steps[step].parent)
        if (timers->steps[step].frame != NO_ID)
            VECTOR_PUSH(path, step);
    for (node = ROOT_NODE; path.count;) {
        uint32_t step = path.items[--path.count];
        struct frame frame = samples->profile->frames.items[timers->steps[step].frame];
        if (timers->file->timers.items[step]->thread != thread)
            frame.flags = FRAME_INFERRED;
        node = table_child(samples->table, node, profile_frame(samples->profile, frame));
    }
    VECTOR_FREE(path);
    return id_map_intern(placed, key, node);
}

static bool is_blank(const struct arena_tally *tally, size_t metric_count) {
    uint64_t any = tally->samples;
    for (size_t i = 0; i < metric_count; i++)
        any |= tally->values[i];
    return !any;
}

static void add_tallies(struct samples *samples, const struct timer_paths *timers,
                        struct wall *wall, bool with_sampler) {
    const struct arena_file *file = timers->file;
    struct source_columns columns[1 + ARENA_MAX_SOURCES] = {
        with_sampler ? sampler_columns : (struct source_columns){0}};
    for (size_t i = 0; i < file->sources.count; i++) {
        const struct arena_source *source = file->sources.items[i];
        struct source_columns *own = &columns[i + 1];
        if (arena_source_is_heap(source) || event_went_uncounted(file, i + 1))
            continue;
        for (; own->count < source->metric_count && (with_sampler || !source->is_sampler);
             own->count++)
            own->of_metric[own->count] =
                add_columns(samples, &source->metrics[own->count], source->is_sampler);
    }
    AUTO(id_map_free) struct id_map placed = {0};
    struct stacks stacks = {.profile = samples->profile,
                            .symbolizer = samples->symbolizer,
                            .table = samples->table,
                            .file = file};
    for (size_t i = 0; i < file->tallies.count; i++) {
        const struct arena_tally *tally = file->tallies.items[i];
        const struct source_columns *own = &columns[tally->source];
        if (!own->count || is_blank(tally, own->count))
            continue;
        uint32_t top =
            samples_place_timers(samples, timers, tally->thread, tally->timer_path, &placed);
        uint32_t node = stacks_place(&stacks, top, tally);
        uint32_t thread = id_map_find(wall->threads, tally->thread);
        if (tally->source && !file->sources.items[tally->source - 1]->is_sampler) {
            add_cell(samples, thread, node, own, tally->values, tally->samples);
            continue;
        }
        struct sampled_time time = {.thread = tally->thread,
                                    .tally = arena_ref_of(file, tally),
                                    .node = node,
                                    .ns = tally->values[0],
                                    .samples = tally->samples};
        add_sampled(samples, wall, time, own, tally->values);
        count_tally(&samples->totals, tally);
        instruction_mix_note(&samples->instructions, &stacks, tally, thread, node);
        library_callers_note(timers->callers, samples->table,
                             (struct seen_call){tally->timer_path, node, (double)tally->values[0]});
    }
    stacks_free(&stacks);
}

// Idle helpers that block every signal, as ZeroMQ's in each Jupyter kernel, do not count.
static uint64_t threads_missed(const struct arena_header *header, const struct arena_file *file) {
    if (!header->threads_missed || header->threads_missed >= file->threads.count)
        return header->threads_missed;
    AUTO(id_map_free) struct id_map sampled = {0};
    for (size_t i = 0; i < file->tallies.count; i++)
        if (file->tallies.items[i]->samples)
            id_map_intern(&sampled, file->tallies.items[i]->thread, 0);
    double ns = (double)header->unplaced.unsampled_ns;
    for (size_t i = 0; i < file->threads.count; i++) {
        const struct arena_thread *thread = file->threads.items[i];
        if (!thread->tid || id_map_find(&sampled, arena_ref_of(file, thread)) == NO_ID)
            ns += (double)thread->unplaced.unsampled_ns;
    }
    return ns > NOTABLE_MISSED_NS ? header->threads_missed : 0;
}

void samples_add(struct samples *samples, const struct arena_header *header,
                 const struct timer_paths *timers, struct wall *wall) {
    const struct arena_file *file = timers->file;
    struct sample_totals *totals = &samples->totals;
    totals->flags |= header->flags & (ARENA_NO_SPACE | ARENA_WITHDRAWN);
    bool sampled = header->clock != ARENA_CLOCK_NONE;
    if (sampled && (header->clock == ARENA_CLOCK_WALL) != samples->on_wall_clock) {
        profile_warn(samples->profile, "Some processes were sampled on another clock than the "
                                       "first, and their samples are left out.");
        sampled = false;
    }
    if (sampled)
        wall_open(wall);
    add_tallies(samples, timers, wall, sampled);
    if (!sampled)
        return;
    python_warn_if_unread(samples->profile, file);
    totals->clocks |= 1U << header->clock;
    totals->flags |= header->flags;
    totals->cpu_ns += (double)header->cpu_ns;
    totals->unseen_threads_ns += fmax(
        (double)header->unseen_threads_ns - THREAD_ENDING_NS * (double)header->threads_started, 0);
    totals->threads_missed += (double)threads_missed(header, file);
    add_own_time(samples, file, wall);
    add_unplaced(samples, wall, 0, &header->unplaced);
    for (size_t i = 0; i < file->threads.count; i++) {
        const struct arena_thread *thread = file->threads.items[i];
        add_unplaced(samples, wall, arena_ref_of(file, thread), &thread->unplaced);
        if (!thread->tid)
            totals->threads_sharing += thread->count;
    }
}
