#include "timeline.h"

#include "job.h"
#include "runtime/core/arena.h"
#include "runtime/core/arena_bins.h"

#include <math.h>

static arena_ref tally_at(const struct timed_tally *tallies, size_t count, double share) {
    double ns = share * (double)tallies[count - 1].up_to_ns;
    size_t low = 0, high = count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((double)tallies[middle].up_to_ns <= ns)
            low = middle + 1;
        else
            high = middle;
    }
    return tallies[low].tally;
}

// Each stack stands for neighbouring tallies, as the runtime's do for alike ones.
static void fill_bin(struct bins *bins, struct bins_stretch stretch, double busy_ns,
                     const struct timed_tally *tallies, size_t count, uint64_t *random) {
    double from = 0;
    for (unsigned i = 0; i < TIMELINE_STACKS; i++) {
        double to =
            i + 1 < TIMELINE_STACKS ? (i + 0.6 + 0.8 * random_unit(random)) / TIMELINE_STACKS : 1;
        arena_ref tally = tally_at(tallies, count, from + (to - from) * random_unit(random));
        double ns = (to - from) * busy_ns;
        bins_add(bins, stretch, timeline_place(tally, ARENA_UNSET), (uint64_t)ns,
                 (unsigned)round(ns * RATE / 1e9));
        from = to;
    }
}

void timeline_write(const struct timed_tally *tallies, size_t count, uint64_t *random) {
    uint64_t start = arena->mpi_began_ns, end = arena->mpi_ending_ns;
    double load = (double)tallies[count - 1].up_to_ns / (double)(end - start);
    struct bins bins = arena_bins();
    // The end comes first, so that the bins have their last width from the start.
    bins_note_memory(&bins, end, BINS_NOT_SEEN, arena->peak_rss);
    uint64_t width = bins_width_ns(&bins);
    for (uint64_t from = start, until; from < end; from = until) {
        until = (from / width + 1) * width < end ? (from / width + 1) * width : end;
        bins_note_memory(&bins, from, BINS_NOT_SEEN, arena->peak_rss);
        fill_bin(&bins, (struct bins_stretch){from, until - 1}, load * (double)(until - from),
                 tallies, count, random);
    }
}
