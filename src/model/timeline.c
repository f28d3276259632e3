#include "model/timeline.h"

#include "model/store.h"

static const char *bins_problem(const void *records, size_t count) {
    const struct time_bin *bins = records;
    for (size_t i = 0; i < count; i++) {
        struct time_bin bin = bins[i];
        if (!(bin.start_us >= (i ? bins[i - 1].end_us : 0) && bin.end_us >= bin.start_us + 1))
            return "the bins do not follow each other in time";
        if (!(bin.paused_us >= 0 && bin.samples >= 0) || bin.heap_kib < 0 || bin.resident_kib < 0)
            return "a figure of a bin is negative or unknown";
    }
    return NULL;
}

static const char *entries_problem(const void *records, size_t count) {
    const struct time_entry *entries = records;
    for (size_t i = 0; i < count; i++) {
        if (entries[i].thread == NO_ID || entries[i].node == NO_ID || !(entries[i].us >= 0))
            return "an entry lacks its thread, its place or its time";
        if (i && entries[i].bin < entries[i - 1].bin)
            return "the entries are not in the order of their bins";
    }
    return NULL;
}

const struct extra_kind time_bins = {
    .type = "TBIN", .fields = "nnnnnn", .size = sizeof(struct time_bin), .problem = bins_problem};
const struct extra_kind time_entries = {.type = "TENT",
                                        .fields = "ihSn",
                                        .size = sizeof(struct time_entry),
                                        .problem = entries_problem};

// The validator sees one kind at a time, and not whose thread an entry names.
static bool entries_fit(const struct profile *profile, uint32_t rank, struct rank_timeline own) {
    for (size_t i = 0; i < own.entry_count; i++)
        if (own.entries[i].bin >= own.bin_count ||
            profile->threads.items[own.entries[i].thread].rank != rank)
            return false;
    return true;
}

struct rank_timeline timeline_of_rank(const struct profile *profile, uint32_t rank) {
    struct rank_timeline own;
    own.bins = extras_of(profile, &time_bins, rank, &own.bin_count);
    own.entries = extras_of(profile, &time_entries, rank, &own.entry_count);
    if (entries_fit(profile, rank, own))
        return own;
    store_failed("invalid profile: an entry of the timeline is outside its rank's bins or threads");
    return (struct rank_timeline){0};
}
