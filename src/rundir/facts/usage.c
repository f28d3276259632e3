#include "rundir/facts/usage.h"

#include <math.h>
#include <string.h>

static const char *const hardware_names[HARDWARE_EVENTS] = {
    [HARDWARE_CYCLES] = "cycles",
    [HARDWARE_INSTRUCTIONS] = "instructions",
    [HARDWARE_BRANCHES] = "branches",
    [HARDWARE_BRANCH_MISSES] = "branch-misses",
    [HARDWARE_CACHE_MISSES] = "cache-misses",
};

static bool was_cut_off(const struct rank_members *rank) {
    for (size_t i = 0; i < rank->count; i++)
        if (rank->members[i].image->last && !image_has_ended(rank->members[i].image))
            return true;
    return false;
}

void raise_cpu_to_samples(struct profile *profile, const struct membership *membership,
                          const struct profile *part) {
    for (size_t i = 0; i < part->ranks.count; i++) {
        const struct rank *sampled = &part->ranks.items[i];
        struct rank *rank = &profile->ranks.items[sampled->number];
        if (sampled->cpu > 0 && was_cut_off(&membership->ranks.items[sampled->number]))
            rank->cpu = fmax(rank->cpu, sampled->cpu);
    }
}

struct usage {
    double cpu, peak_memory, context_switches, page_faults;
};

// One unknown part makes a sum unknown.
static struct usage usage_of_ranks(const struct profile *profile,
                                   const struct membership *membership) {
    if (membership->ranks.count < membership->size)
        return (struct usage){NAN, NAN, NAN, NAN};
    struct usage usage = {0};
    for (size_t i = 0; i < profile->ranks.count; i++) {
        double peak = profile->ranks.items[i].peak_memory;
        usage.cpu += profile->ranks.items[i].cpu;
        if (isnan(peak) || peak > usage.peak_memory)
            usage.peak_memory = peak;
    }
    for (size_t i = 0; i < membership->members.count; i++) {
        const struct image *image = membership->members.items[i].image;
        if (!image->last)
            continue;
        bool known = image_has_ended(image) && image->header.page_faults;
        usage.context_switches += known ? (double)image->header.context_switches : NAN;
        usage.page_faults += known ? (double)image->header.page_faults : NAN;
    }
    return usage;
}

static bool is_counted_in_parent(const struct inventory *inventory, const struct image *image,
                                 const uint32_t *last_of_process) {
    // A short command between them has no counts of its own, but passes its children's on.
    const struct image *images = inventory->images.items;
    for (uint32_t parent = image->parent; parent != NO_ID; parent = images[parent].parent) {
        uint32_t last = last_of_process[images[parent].process];
        if (last != NO_ID)
            return images[last].header.end_ns >= image->header.end_ns;
    }
    return false;
}

// The kernel adds a child's counts to those of the parent that waits for it.
static void describe_io(struct profile *profile, const struct inventory *inventory,
                        const struct membership *membership) {
    AUTO_FREE uint32_t *last_of_process = allocate(inventory->images.count, sizeof(uint32_t));
    memset(last_of_process, 0xff, inventory->images.count * sizeof(uint32_t));
    for (size_t i = 0; i < membership->members.count; i++) {
        const struct image *image = membership->members.items[i].image;
        if (image->last && image->header.io.read_calls)
            last_of_process[image->process] = (uint32_t)(image - inventory->images.items);
    }
    bool known = membership->ranks.count == membership->size, any = false;
    double reads = 0, read_bytes = 0, writes = 0, written = 0;
    for (size_t i = 0; i < membership->members.count; i++) {
        const struct image *image = membership->members.items[i].image;
        struct arena_io own = image->header.own_io, all = {0};
        if (image->last && !is_counted_in_parent(inventory, image, last_of_process)) {
            all = image->header.io;
            known &= image_has_ended(image) && !(image->header.flags & ARENA_WITHDRAWN);
        }
        any |= all.read_calls > 0;
        reads += (double)all.read_calls - (double)own.read_calls;
        read_bytes += (double)all.read_bytes - (double)own.read_bytes;
        writes += (double)all.write_calls - (double)own.write_calls;
        written += (double)all.write_bytes - (double)own.write_bytes;
    }
    if (!any)
        return;
    profile_set_counter(profile, COUNTER_READ_CALLS, "count", known ? fmax(reads, 0) : NAN);
    profile_set_counter(profile, COUNTER_READ_BYTES, "bytes", known ? fmax(read_bytes, 0) : NAN);
    profile_set_counter(profile, COUNTER_WRITE_CALLS, "count", known ? fmax(writes, 0) : NAN);
    profile_set_counter(profile, COUNTER_WRITE_BYTES, "bytes", known ? fmax(written, 0) : NAN);
}

// A launcher sees one rank of a job, or mpirun and the ranks of one host.
static void describe_hardware(struct profile *profile, const struct launch_record *launch,
                              bool is_job) {
    for (size_t i = 0; i < HARDWARE_EVENTS; i++) {
        bool known = !is_job && launch->hardware[i];
        profile_set_counter(profile, hardware_names[i], "count",
                            known ? (double)launch->hardware[i] : NAN);
        if (known && launch->user_only)
            profile_set_fact(profile, "hardware-events", "counted in user time only");
    }
}

void describe_usage(struct profile *profile, const struct inventory *inventory,
                    const struct membership *membership) {
    const struct launch_record *launch = &inventory->launch;
    struct usage usage = usage_of_ranks(profile, membership);
    if (!membership->is_job && launch->page_faults) {
        usage.context_switches = fmax(usage.context_switches, (double)launch->context_switches);
        usage.page_faults = fmax(usage.page_faults, (double)launch->page_faults);
    }
    profile_set_counter(profile, "task-clock", "seconds", usage.cpu);
    profile_set_counter(profile, "context-switches", "count", usage.context_switches);
    profile_set_counter(profile, "page-faults", "count", usage.page_faults);
    profile_set_counter(profile, "peak-memory", "bytes", usage.peak_memory);
    describe_io(profile, inventory, membership);
    describe_hardware(profile, launch, membership->is_job);
}
