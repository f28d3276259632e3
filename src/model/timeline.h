// The time axis of a rank, as extra records: bins, and in each the places where time was spent.
#ifndef NESTPROF_MODEL_TIMELINE_H
#define NESTPROF_MODEL_TIMELINE_H

#include "model/extras.h"

// A rank's bins rise in time and do not overlap. Those of other ranks may lie elsewhere.
struct time_bin {
    double start_us, end_us;       // since the run began
    double paused_us;              // for which sampling was paused
    double heap_kib, resident_kib; // the most that was seen, over the rank's processes; or NAN
    double samples;
};

// Wall time of one thread at one place, by rising bin. A bin has room for few places, so its sum is
// all that was seen in it, and the sum over some of its places is an estimate without bias. What
// the entries leave of a thread's life was spent off the CPU, unseen.
struct time_entry {
    uint32_t bin; // an index into the rank's
    uint32_t thread;
    uint32_t node; // of extras_sample_table, with its state, where the metric `wall` has that time
    double us;
};

extern const struct extra_kind time_bins, time_entries;

// It lasts until the next call. Every entry's bin, thread and node exist, and its thread is the
// rank's. A rank without a time axis has no bins.
struct rank_timeline {
    const struct time_bin *bins;
    const struct time_entry *entries;
    size_t bin_count, entry_count;
};

struct rank_timeline timeline_of_rank(const struct profile *profile, uint32_t rank);

static inline bool profile_has_timeline(const struct profile *profile) {
    return extras_exist(profile, &time_bins);
}

#endif
