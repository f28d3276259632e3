#include "model/window.h"

#include "model/batches.h"
#include "model/extra_sets.h"
#include "model/states.h"
#include "model/timeline.h"
#include "model/window_cells.h"

#include <math.h>
#include <string.h>

enum {
    PLACES_PER_BIN = 15 // that a process records
};

// Becomes the profile's source, and keeps what the window is read from.
struct cut {
    const struct profile *profile;
    double from_us, until_us;
    struct extra_set *whole_extras;
    void *whole_source;
    void (*free_whole_source)(void *source);
};

// What the bins of the window are like, in the rank where they are worst.
struct grain {
    double cut_us; // the widest bin that an edge goes through
    double draws;  // independent ones, behind a share
};

double time_axis_length(const struct profile *profile) {
    double end_us = 0;
    for (uint32_t rank = 0; extras_sample_table(profile) && rank < profile->ranks.count; rank++) {
        size_t count;
        const struct time_bin *bins = extras_of(profile, &time_bins, rank, &count);
        end_us = count ? fmax(end_us, bins[count - 1].end_us) : end_us;
    }
    return end_us / 1e6;
}

bool metric_has_time_axis(const struct profile *profile, uint32_t metric) {
    return (metric == profile_metric_for(profile, MEANING_CPU_TIME) ||
            metric == profile_metric_for(profile, MEANING_WALL_TIME)) &&
           profile_table_of(profile, metric) == extras_sample_table(profile);
}

static struct rank_timeline whole_timeline(const struct cut *cut, uint32_t rank) {
    struct profile whole = *cut->profile;
    whole.extras = cut->whole_extras;
    return timeline_of_rank(&whole, rank);
}

static double overlap_us(const struct cut *cut, double start_us, double end_us) {
    return fmax(fmin(end_us, cut->until_us) - fmax(start_us, cut->from_us), 0);
}

// The part of the bin that is in the window.
static double part_of(const struct cut *cut, const struct time_bin *bin) {
    double inside = overlap_us(cut, bin->start_us, bin->end_us);
    return inside >= 1 ? inside / (bin->end_us - bin->start_us) : 0;
}

static void add_rank_records(const struct cut *cut, struct extra_set *set, uint32_t rank) {
    struct rank_timeline whole = whole_timeline(cut, rank);
    uint32_t first = 0;
    while (first < whole.bin_count && !(part_of(cut, &whole.bins[first]) > 0))
        first++;
    for (size_t i = first; set->kind == &time_bins && i < whole.bin_count; i++) {
        struct time_bin bin = whole.bins[i];
        double part = part_of(cut, &bin);
        bin.start_us = fmax(bin.start_us, cut->from_us);
        bin.end_us = fmin(bin.end_us, cut->until_us);
        bin.paused_us *= part;
        bin.samples *= part;
        extra_set_add(set, rank, &bin, part > 0);
    }
    for (size_t i = 0; set->kind == &time_entries && i < whole.entry_count; i++) {
        struct time_entry entry = whole.entries[i];
        entry.us *= part_of(cut, &whole.bins[entry.bin]);
        entry.bin -= first;
        extra_set_add(set, rank, &entry, entry.us > 0);
    }
}

static bool load_batch(void *source, struct extra_set *set, uint32_t batch, uint64_t place,
                       struct error *error) {
    (void)place, (void)error;
    const struct cut *cut = source;
    for (uint32_t rank = batch * RANKS_PER_BATCH;
         rank < (batch + 1) * RANKS_PER_BATCH && rank < cut->profile->ranks.count; rank++)
        add_rank_records(cut, set, rank);
    return true;
}

static void free_cut(void *source) {
    struct cut *cut = source;
    extra_sets_free(cut->whole_extras);
    if (cut->whole_source)
        cut->free_whole_source(cut->whole_source);
    free(cut);
}

static const struct cut *cut_extras(struct profile *profile, struct window window) {
    struct cut *cut = allocate(1, sizeof *cut);
    *cut = (struct cut){.profile = profile,
                        .from_us = round(window.from * 1e6),
                        .until_us = round(window.until * 1e6),
                        .whole_extras = profile->extras,
                        .whole_source = profile->source,
                        .free_whole_source = profile->free_source};
    profile->source = cut;
    profile->free_source = free_cut;
    profile->extras = extra_sets_new();
    for (size_t i = 0; extra_kinds[i]; i++) {
        struct extra_set *set = &profile->extras[i];
        if (set->kind != &time_bins && set->kind != &time_entries)
            continue;
        set->load = load_batch;
        set->source = cut;
        for (uint32_t batch = 0; (size_t)batch * RANKS_PER_BATCH < profile->ranks.count; batch++)
            extra_set_place(set, batch, 0);
    }
    return cut;
}

static struct table *keep_samples_alone(struct profile *profile) {
    struct table *samples = (struct table *)extras_sample_table(profile);
    AUTO_FREE bool *stays = allocate(profile->metrics.count, sizeof *stays);
    for (uint32_t i = 0; i < profile->metrics.count; i++)
        stays[i] = metric_has_time_axis(profile, i);
    size_t kept = 0;
    for (size_t i = 0; i < profile->metrics.count; i++)
        if (stays[i])
            profile->metrics.items[kept++] = profile->metrics.items[i];
    profile->metrics.count = kept;
    for (size_t i = 0; i < profile->tables.count; i++)
        if (profile->tables.items[i] != samples)
            table_free(profile->tables.items[i]);
    profile->tables.items[0] = samples;
    profile->tables.count = 1;
    return samples;
}

static void drop_figures_of_whole_run(struct profile *profile) {
    size_t kept = 0;
    for (size_t i = 0; i < profile->counters.count; i++) {
        const char *name = text_of(profile, profile->counters.items[i].name);
        if (!strcmp(name, COUNTER_RATE_ASKED) || !strcmp(name, COUNTER_RATE_ACHIEVED))
            profile->counters.items[kept++] = profile->counters.items[i];
    }
    profile->counters.count = kept;
    kept = 0;
    for (size_t i = 0; i < profile->notes.count; i++) {
        enum note_topic topic = profile->notes.items[i].topic;
        if (topic != NOTE_JOB_MEMORY && topic != NOTE_HOST_MEMORY)
            profile->notes.items[kept++] = profile->notes.items[i];
    }
    profile->notes.count = kept;
    summaries_clear(profile->summaries);
}

// Returns the life of each rank's threads, which the caller frees.
static struct window *cut_threads(struct profile *profile, struct window window) {
    struct window *lives = allocate(profile->ranks.count, sizeof *lives);
    for (size_t i = 0; i < profile->threads.count; i++) {
        struct thread *thread = &profile->threads.items[i];
        struct window *life = &lives[thread->rank];
        if (thread->end > thread->start)
            *life =
                (struct window){life->until > 0 ? fmin(life->from, thread->start) : thread->start,
                                fmax(life->until, thread->end)};
        thread->start = fmin(fmax(thread->start, window.from), window.until);
        thread->end = fmin(fmax(thread->end, window.from), window.until);
        thread->heap = (struct process_heap){.leader = thread->heap.leader};
    }
    return lives;
}

// An unknown figure stays so.
static double seconds_inside(const struct cut *cut, double start, double end) {
    return isnan(end - start) ? NAN : overlap_us(cut, start * 1e6, end * 1e6) / 1e6;
}

static void cut_rank(const struct cut *cut, struct profile *profile, uint32_t id,
                     struct window life, struct grain *grain) {
    struct rank *rank = &profile->ranks.items[id];
    struct rank_timeline whole = whole_timeline(cut, id);
    double paused_us = 0, bins = 0, samples = 0;
    rank->cpu = 0;
    rank->peak_memory = NAN;
    for (size_t i = 0; i < whole.bin_count; i++) {
        const struct time_bin *bin = &whole.bins[i];
        double part = part_of(cut, bin);
        if (!(part > 0))
            continue;
        bins++;
        samples += part * bin->samples;
        paused_us += part * bin->paused_us;
        rank->peak_memory = fmax(rank->peak_memory, bin->resident_kib * 1024);
        if (part < 1)
            grain->cut_us = fmax(grain->cut_us, bin->end_us - bin->start_us);
    }
    for (size_t i = 0; i < whole.entry_count; i++) {
        const struct time_entry *entry = &whole.entries[i];
        if (state_is_on_cpu(state_of_node(profile, profile->tables.items[0], entry->node)))
            rank->cpu += entry->us * part_of(cut, &whole.bins[entry->bin]) / 1e6;
    }
    if (samples > 0)
        grain->draws = fmin(grain->draws, fmin(samples, PLACES_PER_BIN * bins));
    if (whole.bin_count)
        life = (struct window){whole.bins[0].start_us / 1e6,
                               whole.bins[whole.bin_count - 1].end_us / 1e6};
    rank->wall = seconds_inside(cut, life.from, life.until);
    rank->startup = seconds_inside(cut, life.from, life.from + rank->startup);
    rank->shutdown = seconds_inside(cut, life.until - rank->shutdown, life.until);
    if (rank->paused > paused_us / 1e6)
        rank->paused = paused_us / 1e6;
}

// Of two standard errors, for a share of one half.
static void tell_how_exact(struct profile *profile, struct window window, struct grain grain) {
    AUTO_FREE char *words =
        format_text("%s to %s", in_seconds(window.from).text, in_seconds(window.until).text);
    profile_set_fact(profile, FACT_WINDOW, words);
    profile_set_counter(profile, COUNTER_WINDOW_START, "seconds", window.from);
    struct buffer text = {0};
    buffer_printf(&text, "The figures for %s are estimates from the timeline", words);
    if (isinf(grain.draws))
        buffer_add_text(&text, ", which has no sample there");
    else
        buffer_printf(&text, ": a share may be off by up to %.0f points",
                      ceil(100 / sqrt(fmax(grain.draws, 1))));
    if (grain.cut_us > 0)
        buffer_printf(&text, ", and the edges are blurred by up to %s",
                      in_seconds(grain.cut_us / 1e6).text);
    buffer_add_text(&text, ".");
    VECTOR_PUSH(profile->warnings, buffer_take(&text));
}

void profile_cut(struct profile *profile, struct window window) {
    const struct cut *cut = cut_extras(profile, window);
    cells_from_timeline(profile, keep_samples_alone(profile));
    drop_figures_of_whole_run(profile);
    AUTO_FREE struct window *lives = cut_threads(profile, window);
    struct grain grain = {.draws = INFINITY};
    for (uint32_t rank = 0; rank < profile->ranks.count; rank++)
        cut_rank(cut, profile, rank, lives[rank], &grain);
    tell_how_exact(profile, window, grain);
}
