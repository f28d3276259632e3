#include "rundir/tables/timeline.h"

#include "rundir/tables/timeline_gaps.h"

#include <math.h>

// Images whose clocks differ by less share a clock, on which their bins nest.
#define SAME_CLOCK_NS 5e7
#define WIDEST_BIN_NS 0x1p56

struct image_bin {
    double start_ns, end_ns, paused_ns, heap_kib, resident_kib, samples;
};

static double kib_of(uint32_t stored) {
    return stored ? (double)(stored - 1) : NAN;
}

// Returns its index.
static uint32_t add_bin(struct timelines *timelines, const struct timeline_cursor *at,
                        bool pauses_count) {
    double width = (double)(at->end_ns - at->start_ns);
    double start = (double)at->start_ns + timelines->offset_ns;
    VECTOR_PUSH(
        timelines->bins,
        (struct image_bin){.start_ns = start,
                           .end_ns = start + width,
                           .paused_ns = pauses_count ? width * at->bin.paused / UINT16_MAX : 0,
                           .heap_kib = kib_of(at->bin.heap_kib),
                           .resident_kib = kib_of(at->bin.resident_kib),
                           .samples = at->bin.samples});
    return (uint32_t)timelines->bins.count - 1;
}

static void add_entry(struct timelines *timelines, uint32_t bin, struct wall_place place,
                      double ns) {
    if (place.node != NO_ID)
        VECTOR_PUSH(timelines->image.entries,
                    (struct time_entry){bin, place.thread, place.node, ns / 1e3});
}

static void end_image(struct timelines *timelines) {
    for (size_t i = 0; i < timelines->image.entries.count; i++)
        VECTOR_PUSH(timelines->earlier.entries, timelines->image.entries.items[i]);
    timelines->image.entries.count = 0;
}

static void begin_image(struct timelines *timelines, const struct wall *wall, double origin_ns) {
    end_image(timelines);
    if (!timelines->begun)
        *timelines = (struct timelines){.begun = true,
                                        .table = wall->table,
                                        .origin_ns = origin_ns,
                                        .first_ns = INFINITY,
                                        .end_ns = -INFINITY};
    double offset = timelines->origin_ns - origin_ns;
    offset = timelines->offset_ns = fabs(offset) > SAME_CLOCK_NS ? offset : 0;
    timelines->first_ns = fmin(timelines->first_ns, (double)wall->header->start_ns + offset);
    timelines->end_ns = fmax(timelines->end_ns, wall->last_known_ns + offset);
}

void timelines_add_image(struct timelines *timelines, const struct wall *wall, double origin_ns,
                         bool leads) {
    begin_image(timelines, wall, origin_ns);
    if (!wall->accounts.count)
        return;
    uint32_t resident = 0;
    for (struct timeline_cursor at = arena_timeline_of(wall->file); timeline_next(&at);) {
        // Only a sample notes it.
        if (!at.bin.samples && !at.bin.resident_kib)
            at.bin.resident_kib = resident;
        resident = at.bin.resident_kib;
        uint32_t bin = add_bin(timelines, &at, leads);
        for (size_t i = 0; i < at.head->stacks; i++) {
            struct timeline_stack stack = at.bin.stacks[i];
            if (stack.amount)
                add_entry(timelines, bin,
                          wall_place_sampled(wall, timeline_ref(stack.place),
                                             timeline_state(stack.place)),
                          timeline_ns(&at.bin, stack.amount));
        }
    }
}

void timelines_add_waits(struct timelines *timelines, const struct wall *wall,
                         const struct arena_file *waits, const struct id_map *index_of,
                         const struct blocked_sample *blocked) {
    for (struct timeline_cursor at = arena_timeline_of(waits); timeline_next(&at);) {
        uint32_t bin = add_bin(timelines, &at, false);
        for (size_t i = 0; i < at.head->stacks; i++) {
            struct timeline_stack stack = at.bin.stacks[i];
            uint32_t index = id_map_find(index_of, timeline_ref(stack.place));
            if (stack.amount && index != NO_ID)
                add_entry(timelines, bin, wall_place_blocked(wall, blocked[index]),
                          timeline_ns(&at.bin, stack.amount));
        }
    }
}

// The rank's bins lie at multiples of `width` on its clock, and are cut to its life.
struct axis {
    double first_ns, end_ns, width;
    double first_multiple;
    size_t count;
};

static struct axis choose_axis(const struct timelines *timelines) {
    struct axis axis = {.first_ns = fmax(timelines->first_ns, timelines->origin_ns),
                        .end_ns = timelines->end_ns,
                        .width = 1 << TIMELINE_FIRST_SHIFT};
    if (!timelines->bins.count || !(axis.end_ns > axis.first_ns + 1e4))
        return axis;
    for (size_t i = 0; i < timelines->bins.count; i++)
        while (axis.width + 1 < timelines->bins.items[i].end_ns - timelines->bins.items[i].start_ns)
            axis.width *= 2;
    // A sliver at either end, which would round to no length, belongs to its neighbour.
    for (; axis.width <= WIDEST_BIN_NS; axis.width *= 2) {
        axis.first_multiple = floor((axis.first_ns + 2e3) / axis.width);
        double count = ceil((axis.end_ns - 2e3) / axis.width) - axis.first_multiple;
        if (count <= TIMELINE_BINS) {
            axis.count = (size_t)fmax(count, 0);
            break;
        }
    }
    return axis;
}

// NO_ID for a bin that was over before the axis begins.
static uint32_t bin_on_axis(const struct axis *axis, const struct image_bin *bin) {
    double index = floor((bin->start_ns + bin->end_ns) / 2 / axis->width) - axis->first_multiple;
    return bin->end_ns <= axis->first_ns ? NO_ID
                                         : (uint32_t)fmin(fmax(index, 0), (double)axis->count - 1);
}

static double edge_us(const struct timelines *timelines, const struct axis *axis, size_t edge) {
    double ns = !edge                 ? axis->first_ns
                : edge == axis->count ? axis->end_ns
                                      : (axis->first_multiple + (double)edge) * axis->width;
    return round((ns - timelines->origin_ns) / 1e3);
}

// False if the moments are too far off to tell apart, as only in a damaged file.
static bool fill_bins(const struct timelines *timelines, const struct axis *axis,
                      struct time_bin *bins) {
    for (size_t i = 0; i < axis->count; i++) {
        bins[i] = (struct time_bin){.start_us = edge_us(timelines, axis, i),
                                    .end_us = edge_us(timelines, axis, i + 1),
                                    .heap_kib = NAN,
                                    .resident_kib = NAN};
        if (!(bins[i].start_us >= 0 && bins[i].end_us >= bins[i].start_us + 1))
            return false;
    }
    for (size_t i = 0; i < timelines->bins.count; i++) {
        const struct image_bin *own = &timelines->bins.items[i];
        uint32_t index = bin_on_axis(axis, own);
        if (index == NO_ID)
            continue;
        struct time_bin *bin = &bins[index];
        // What lies before the axis is the end of a delay, which is a pause to the sampler.
        double before = 0;
        if (own->paused_ns > 0 && axis->first_ns == timelines->origin_ns)
            before = fmax(axis->first_ns - own->start_ns, 0);
        bin->paused_us = fmin(bin->paused_us + round(fmax(own->paused_ns - before, 0) / 1e3),
                              bin->end_us - bin->start_us);
        bin->heap_kib = fmax(bin->heap_kib, own->heap_kib);
        bin->resident_kib = fmax(bin->resident_kib, own->resident_kib);
        bin->samples += own->samples;
    }
    return true;
}

static int compare_ids(uint32_t a, uint32_t b) {
    return (a > b) - (a < b);
}

// By nothing that depends on who reads the rank: ids of nodes do, so equal ones keep their order.
struct ordered_entry {
    struct time_entry entry;
    uint32_t position;
};

static int by_thread_and_bin(const void *left, const void *right) {
    const struct ordered_entry *a = left, *b = right;
    return compare_ids(a->entry.thread, b->entry.thread)
               ?: compare_ids(a->entry.bin, b->entry.bin)
                      ?: compare_ids(a->position, b->position);
}

// One for each bin, thread and node. The caller frees them.
static struct time_entry_list join_entries(const struct timelines *timelines,
                                           const struct axis *axis) {
    AUTO_FREE struct ordered_entry *all = allocate(timelines->earlier.entries.count, sizeof *all);
    uint32_t count = 0;
    for (size_t i = 0; i < timelines->earlier.entries.count; i++) {
        struct time_entry entry = timelines->earlier.entries.items[i];
        entry.bin = bin_on_axis(axis, &timelines->bins.items[entry.bin]);
        entry.us = round(entry.us);
        if (entry.bin == NO_ID || !(entry.us > 0))
            continue;
        all[count] = (struct ordered_entry){entry, count};
        count++;
    }
    qsort(all, count, sizeof *all, by_thread_and_bin);
    struct time_entry *joined = allocate(count, sizeof *joined);
    AUTO(id_map_free) struct id_map place_ids = {0};
    AUTO_FREE uint32_t *latest = allocate(count, sizeof *latest); // by place, plus 1
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct time_entry entry = all[i].entry;
        uint32_t *known = &latest[id_map_intern(&place_ids, id_pair(entry.thread, entry.node),
                                                (uint32_t)place_ids.count)];
        if (*known && joined[*known - 1].bin == entry.bin) {
            joined[*known - 1].us += entry.us;
        } else {
            joined[kept] = entry;
            *known = ++kept;
        }
    }
    return (struct time_entry_list){{.items = joined, .count = kept, .capacity = count}};
}

void timelines_end_rank(struct timelines *timelines, struct profile *profile, uint32_t rank) {
    end_image(timelines);
    struct axis axis = choose_axis(timelines);
    AUTO_FREE struct time_bin *bins = allocate(axis.count, sizeof *bins);
    if (axis.count && fill_bins(timelines, &axis, bins)) {
        extras_add(profile, &time_bins, rank, bins, axis.count);
        struct time_entry_list list = join_entries(timelines, &axis);
        fill_timeline_gaps(profile, timelines->table, bins, axis.count, &list);
        extras_add(profile, &time_entries, rank, list.entries.items, list.entries.count);
        VECTOR_FREE(list.entries);
    }
    VECTOR_FREE(timelines->bins);
    VECTOR_FREE(timelines->image.entries);
    VECTOR_FREE(timelines->earlier.entries);
    *timelines = (struct timelines){0};
}
