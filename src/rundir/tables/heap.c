#include "rundir/tables/heap.h"

#include <math.h>

#define KIB 1024.0

enum heap_column {
    PEAK,
    PEAK_VARIANCE,
    MAPPED,
    HIGH,
    HIGHS,
    FIRST_HIGH,
    LAST_HIGH,
    HIGH_AREA,
    LIVE, // those before it go with the peak
    LIVE_VARIANCE,
    ALLOCATED,
    ALLOCATED_VARIANCE,
    COLUMNS
};

static void add_columns(struct profile *profile, struct table *table) {
    static const enum column_role roles[COLUMNS] = {[PEAK_VARIANCE] = COLUMN_VARIANCE,
                                                    [MAPPED] = COLUMN_MAPPED,
                                                    [HIGH] = COLUMN_HIGH,
                                                    [HIGHS] = COLUMN_HIGHS,
                                                    [FIRST_HIGH] = COLUMN_FIRST_HIGH,
                                                    [LAST_HIGH] = COLUMN_LAST_HIGH,
                                                    [HIGH_AREA] = COLUMN_HIGH_AREA,
                                                    [LIVE_VARIANCE] = COLUMN_VARIANCE,
                                                    [ALLOCATED_VARIANCE] = COLUMN_VARIANCE};
    for (enum heap_column i = 0; i < COLUMNS; i++) {
        const char *name = i < LIVE        ? METRIC_HEAP_PEAK
                           : i < ALLOCATED ? METRIC_HEAP_LIVE
                                           : METRIC_HEAP_ALLOCATED;
        enum meaning meaning = i < LIVE        ? MEANING_HEAP_PEAK
                               : i < ALLOCATED ? MEANING_HEAP_LIVE
                                               : MEANING_HEAP_ALLOCATED;
        table_column(table,
                     profile_metric(profile, name, meaning, UNIT_BYTES, 1, METRIC_STACKS_CHECKED),
                     roles[i]);
    }
}

struct heaps heaps_begin(struct profile *profile, struct symbolizer *symbolizer) {
    return (struct heaps){.cells = samples_begin(profile, symbolizer, ARENA_CLOCK_NONE)};
}

static enum heap_state state_of(const struct image *image, const struct arena_heap *heap) {
    static const enum heap_state reasons[HEAP_STANDINGS] = {
        [HEAP_TURNED_OFF] = HEAP_IS_OFF,       [HEAP_OWN_ALLOCATOR] = HEAP_HAS_OWN_ALLOCATOR,
        [HEAP_SANITIZER] = HEAP_HAS_SANITIZER, [HEAP_OTHER_TOOL] = HEAP_HAS_OTHER_TOOL,
        [HEAP_ATTACHED] = HEAP_WAS_ATTACHED,   [HEAP_NO_MEMORY] = HEAP_HAD_NO_MEMORY};
    if (heap->standing != HEAP_RECORDED)
        return heap->standing < HEAP_STANDINGS ? reasons[heap->standing] : HEAP_IS_UNKNOWN;
    return image->alive                             ? HEAP_IS_RUNNING
           : image_has_ended(image) || !image->last ? HEAP_IS_FINAL
                                                    : HEAP_IS_CUT_SHORT;
}

static double seconds_at(const struct heap_source *source, double moment_ns) {
    return fmax(round((moment_ns - source->run_start_ns) / 1e3), 0) / 1e6;
}

static struct process_heap describe(const struct heap_source *source, uint32_t leader) {
    const struct arena_header *header = &source->image->header;
    const struct arena_heap *heap = source->timers->file->heap;
    double peak_ns = (double)heap->peak_ns;
    return (struct process_heap){.began = seconds_at(source, (double)header->start_ns),
                                 .ended = seconds_at(source, fmax(source->last_known_ns, peak_ns)),
                                 .peak_time = seconds_at(source, peak_ns),
                                 .resident = (double)header->peak_rss,
                                 .leader = leader,
                                 .state = state_of(source->image, heap),
                                 .caveats = heap->flags & HEAP_UNSEEN_NEW ? HEAP_MAY_MISS_NEW : 0};
}

// A free that is seen before its allocation, in a copy of a running arena, may leave less than 0.
static double amount(uint64_t value) {
    return value > INT64_MAX ? 0 : (double)value;
}

static double peak_of(const struct arena_file *file) {
    double peak = 0;
    for (size_t i = 0; i < file->heap_tallies.count; i++)
        peak += amount(heap_at_peak(file->heap_tallies.items[i]->values, file->heap->epoch));
    return peak;
}

static void fill_peak(double *cell, const uint64_t *values, const struct heap_source *source) {
    uint64_t epoch = source->timers->file->heap->epoch;
    cell[PEAK] = amount(heap_at_peak(values, epoch));
    cell[PEAK_VARIANCE] = amount(heap_variance_at_peak(values, epoch)) * KIB * KIB;
    cell[MAPPED] = values[HEAP_MAPPED] ? cell[PEAK] : 0;
    if (values[HEAP_HIGHS] < 2)
        return;
    cell[HIGH] = round(amount(values[HEAP_HIGH]) / KIB);
    cell[HIGHS] = amount(values[HEAP_HIGHS]);
    cell[FIRST_HIGH] =
        cell[HIGH] * round(1e3 * seconds_at(source, (double)values[HEAP_FIRST_HIGH_NS]));
    cell[LAST_HIGH] =
        cell[HIGH] * round(1e3 * seconds_at(source, (double)values[HEAP_LAST_HIGH_NS]));
    cell[HIGH_AREA] = amount(values[HEAP_HIGH_AREA]);
}

// Frames of the runtime are left out even at the leaf, where they are its malloc.
static uint32_t place(struct stacks *stacks, uint32_t top, const struct arena_tally *tally) {
    if (tally->walk != ARENA_WALK_WHOLE || !tally->leaf)
        top = stacks_place(stacks, top, &(struct arena_tally){.walk = tally->walk});
    return tally->leaf ? stacks_place_callers(stacks, top, tally->leaf) : top;
}

static void add_cells(struct heaps *heaps, const struct heap_source *source, bool with_peak) {
    const struct arena_file *file = source->timers->file;
    struct table *table = heaps->cells.table;
    AUTO(id_map_free) struct id_map placed = {0};
    AUTO(stacks_free)
    struct stacks stacks = {.profile = heaps->cells.profile,
                            .symbolizer = heaps->cells.symbolizer,
                            .table = table,
                            .file = file};
    for (size_t i = 0; i < file->heap_tallies.count; i++) {
        const struct arena_tally *tally = file->heap_tallies.items[i];
        const uint64_t *values = tally->values;
        if (!values[HEAP_ALLOCATED] && !values[HEAP_LIVE])
            continue;
        uint32_t top = samples_place_timers(&heaps->cells, source->timers, tally->thread,
                                            tally->timer_path, &placed);
        uint32_t node = place(&stacks, top, tally);
        uint32_t thread = id_map_find(source->threads, tally->thread);
        double *cell = table_add_cell(table, table_series(table, SERIES_THREAD, thread), node);
        cell[ALLOCATED] = amount(values[HEAP_ALLOCATED]);
        cell[ALLOCATED_VARIANCE] = amount(values[HEAP_ALLOCATED_VARIANCE]) * KIB * KIB;
        if (source->image->last) {
            cell[LIVE] = amount(values[HEAP_LIVE]);
            cell[LIVE_VARIANCE] = amount(values[HEAP_LIVE_VARIANCE]) * KIB * KIB;
        }
        if (with_peak)
            fill_peak(cell, values, source);
    }
    hang_likewise(&stacks, source->threads, source->calls);
    hang_workers(&stacks, source->threads, source->parts);
}

// What the earlier images of a process gave.
static void forget(struct heaps *heaps, const struct thread *leader, enum heap_column first) {
    const struct table *table = heaps->cells.table;
    for (size_t i = table->series.count; i-- > heaps->cells.finished_series;) {
        const struct series *series = &table->series.items[i];
        const struct thread *thread = &heaps->cells.profile->threads.items[series->thread];
        if (thread->rank != leader->rank)
            break;
        if (thread->heap.leader != leader->number)
            continue;
        for (size_t cell = 0; cell < series->nodes.count; cell++)
            for (size_t column = first; column < ALLOCATED; column++)
                series->values.items[cell * COLUMNS + column] = 0;
    }
}

void heaps_add(struct heaps *heaps, const struct heap_source *source) {
    const struct arena_file *file = source->timers->file;
    struct profile *profile = heaps->cells.profile;
    if (!file->heap)
        return;
    uint32_t id = id_map_find(source->threads, 0);
    struct thread *threads = profile->threads.items, *leader = &threads[id];
    struct process_heap heap = describe(source, leader->number);
    bool has_earlier = heap_was_recorded(leader->heap.state);
    if (!heap_was_recorded(heap.state)) {
        // What a wrapper held before it became the program must not pass for the program's.
        if (has_earlier && heap.state != HEAP_IS_UNKNOWN)
            forget(heaps, leader, PEAK);
        leader->heap = heap.state != HEAP_IS_UNKNOWN ? heap : leader->heap;
        return;
    }
    add_columns(profile, heaps->cells.table);
    while (heaps->peaks.count <= id)
        VECTOR_PUSH(heaps->peaks, 0);
    double peak = peak_of(file);
    bool is_highest = !has_earlier || peak >= heaps->peaks.items[id];
    if (has_earlier)
        forget(heaps, leader, is_highest ? PEAK : LIVE);
    if (is_highest) {
        heaps->peaks.items[id] = peak;
        leader->heap = heap;
    }
    leader->heap.state = heap.state;
    for (size_t i = 0; i < file->threads.count; i++)
        threads[id_map_find(source->threads, arena_ref_of(file, file->threads.items[i]))]
            .heap.leader = leader->number;
    add_cells(heaps, source, is_highest);
}

void heaps_end_batch(struct heaps *heaps) {
    samples_end_batch(&heaps->cells);
}

void heaps_free(struct heaps *heaps) {
    VECTOR_FREE(heaps->peaks);
}
