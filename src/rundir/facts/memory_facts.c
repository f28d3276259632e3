#include "rundir/facts/memory_facts.h"

#include "base/clock.h"
#include "base/text.h"
#include "model/job_memory.h"
#include "rundir/facts/memory_sum.h"
#include "rundir/files/memory_logs.h"

#include <math.h>
#include <sys/param.h>

#define NEAR_LIMIT 0.9
#define NOTABLE_DOUBT 0.1
#define LAST_MOMENTS_NS (3 * NS_PER_SECOND) // in which a launcher ends a killed rank's peers

struct host {
    text_id name;
    const struct memory_log *logs;
    size_t log_count;
    double ranks, largest_process;
    bool has_unmetered_rank, lost_a_process;
};

struct hosts {
    VECTOR(struct host) list;
    struct id_map by_name;
};

static struct host *host_named(struct hosts *hosts, text_id name) {
    uint32_t index = id_map_intern(&hosts->by_name, name, (uint32_t)hosts->list.count);
    if (index == hosts->list.count)
        VECTOR_PUSH(hosts->list, (struct host){.name = name});
    return &hosts->list.items[index];
}

// For each image, whether it descends from the root of a meter. The caller frees them.
static bool *find_metered(const struct inventory *inventory, const struct memory_logs *logs) {
    AUTO(id_map_free) struct id_map roots = {0};
    for (size_t i = 0; i < logs->list.count; i++) {
        const struct memory_log *log = &logs->list.items[i];
        id_map_intern(&roots, memory_log_process_key(log, log->root), 0);
    }
    bool *metered = allocate(inventory->images.count, sizeof *metered);
    for (size_t i = 0; i < inventory->images.count; i++) {
        const struct arena_header *header = &inventory->images.items[i].header;
        uint32_t origin = image_origin(&inventory->images.items[i]);
        metered[i] = (origin != NO_ID && metered[origin]) ||
                     id_map_find(&roots, process_key(header, header->pid)) != NO_ID ||
                     id_map_find(&roots, process_key(header, header->parent_pid)) != NO_ID;
    }
    return metered;
}

// `last_images` has one for each process key.
static void finish_climb(struct memory_log *log, const struct inventory *inventory,
                         const struct id_map *last_images) {
    const struct memory_summit *summit = &log->summit;
    if (summit->unix_ns < log->start_unix_ns || summit->unix_ns > log->latest_unix_ns)
        return;
    double anonymous = summit->level.anonymous;
    for (size_t i = 0; i < MEMORY_LOG_CLIMBERS && summit->climbers[i].pid; i++) {
        uint32_t id =
            id_map_find(last_images, memory_log_process_key(log, summit->climbers[i].pid));
        const struct image *image = id == NO_ID ? NULL : &inventory->images.items[id];
        if (image && image->header.start_unix_ns < summit->unix_ns && !image->pid_reused_ns)
            anonymous += fmax((double)image->header.peak_rss / MEMORY_LOG_UNIT -
                                  summit->climbers[i].high_water,
                              0);
    }
    struct memory_level top = summit->level,
                        *bin = &log->bins[memory_log_bin(log, summit->unix_ns)];
    top.anonymous = (uint32_t)fmin(anonymous, UINT32_MAX);
    if (memory_level_total(top) > memory_level_total(*bin))
        *bin = top;
}

static void finish_climbs(struct memory_logs *logs, const struct inventory *inventory) {
    AUTO(id_map_free) struct id_map last_images = {0};
    for (uint32_t i = 0; i < inventory->images.count; i++) {
        const struct image *image = &inventory->images.items[i];
        if (image->last)
            id_map_intern(&last_images, process_key(&image->header, image->header.pid), i);
    }
    for (size_t i = 0; i < logs->list.count; i++)
        finish_climb(&logs->list.items[i], inventory, &last_images);
}

// A process notes its own peak at its end, but before that only now and then.
static void raise_unfinished_ranks(struct profile *profile, const struct membership *membership,
                                   const struct memory_logs *logs) {
    AUTO(id_map_free) struct id_map high_waters = {0};
    for (size_t i = logs->list.count; i--;) { // of two processes with one pid, the later
        const struct memory_log *log = &logs->list.items[i];
        for (size_t at = 0; at < MEMORY_LOG_MARKS && log->marks[at].pid; at++)
            if (log->marks[at].high_water != NO_ID)
                id_map_intern(&high_waters, memory_log_process_key(log, log->marks[at].pid),
                              log->marks[at].high_water);
    }
    for (size_t i = 0; i < membership->ranks.count; i++) {
        const struct rank_members *members = &membership->ranks.items[i];
        struct rank *rank = &profile->ranks.items[i];
        for (size_t at = 0; at < members->count; at++) {
            const struct image *image = members->members[at].image;
            uint32_t mark =
                id_map_find(&high_waters, process_key(&image->header, image->header.pid));
            if (mark != NO_ID && image->last && !image_has_ended(image) && !image->pid_reused_ns)
                rank->peak_memory = fmax(rank->peak_memory, (double)mark * MEMORY_LOG_UNIT);
        }
    }
}

static bool was_killed_outright(const struct inventory *inventory, const struct image *image) {
    bool may_run = image->alive || (image->out_of_sight && !inventory->launch.program_pid);
    return image->last && image->header.ending == ARENA_RUNNING && !may_run;
}

static void gather_ranks(struct hosts *hosts, const struct profile *profile,
                         const struct inventory *inventory, const struct membership *membership,
                         const bool *metered) {
    for (size_t i = 0; i < membership->ranks.count; i++) {
        const struct rank_members *rank = &membership->ranks.items[i];
        struct host *host = host_named(hosts, profile->ranks.items[i].host);
        host->ranks++;
        host->largest_process = fmax(host->largest_process, profile->ranks.items[i].peak_memory);
        host->has_unmetered_rank |=
            membership->is_job && !metered[rank->members[0].image - inventory->images.items];
        for (size_t member = 0; member < rank->count; member++)
            host->lost_a_process |= was_killed_outright(inventory, rank->members[member].image);
    }
}

// The groups of ranks that ran together add up. Those of a later job take their place.
static double cgroups_limit(const struct host *host) {
    AUTO(id_map_free) struct id_map groups = {0};
    double sum = 0, largest = 0;
    uint64_t first_end = UINT64_MAX;
    for (size_t i = 0; i < host->log_count; i++) {
        const struct memory_log *log = &host->logs[i];
        if (!log->limits.cgroup)
            return NAN;
        if (log->start_unix_ns <= first_end &&
            id_map_intern(&groups, log->limits.cgroup_id, (uint32_t)i) == i)
            sum += (double)log->limits.cgroup;
        largest = fmax(largest, (double)log->limits.cgroup);
        first_end = log->ended ? MIN(first_end, log->latest_unix_ns) : first_end;
    }
    return fmax(sum, largest);
}

static void lower_limit(struct host_memory *memory, double limit, enum memory_limit kind) {
    if (limit > 0 && !(limit >= memory->limit)) {
        memory->limit = limit;
        memory->limit_kind = kind;
    }
}

static void find_limits(struct host_memory *memory, const struct host *host) {
    double slurm = 0;
    for (size_t i = 0; i < host->log_count; i++) {
        const struct memory_log *log = &host->logs[i];
        slurm = fmax(slurm, (double)log->limits.slurm);
        lower_limit(memory, (double)log->limits.host, LIMIT_OF_HOST);
        if (log->limits.address_space && !(memory->address_peak >= (double)log->address_peak)) {
            memory->address_limit = (double)log->limits.address_space;
            memory->address_peak = (double)log->address_peak;
        }
    }
    lower_limit(memory, cgroups_limit(host), LIMIT_OF_CGROUP);
    // Slurm enforces its limit by a cgroup, which a site may make somewhat wider.
    if (memory->limit_kind != LIMIT_OF_CGROUP || 2 * slurm < memory->limit)
        lower_limit(memory, slurm, LIMIT_OF_SLURM);
}

static enum memory_kill kill_on(const struct host *host, double limit, bool cut_short) {
    uint64_t last = 0;
    for (size_t i = 0; host->lost_a_process && i < host->log_count; i++) {
        if (host->logs[i].oom_kills)
            return KILL_FOR_MEMORY;
        last = MAX(last, host->logs[i].latest_unix_ns);
    }
    if (!last || !cut_short)
        return KILL_NOT_SEEN;
    uint64_t since = last > LAST_MOMENTS_NS ? last - LAST_MOMENTS_NS : 0;
    return memory_sum_of(host->logs, host->log_count, since).peak > NEAR_LIMIT * limit
               ? KILL_NEAR_LIMIT
               : KILL_NOT_SEEN;
}

// The kernel's high-water mark of one process is a floor, of unknown moment.
static struct job_memory peak_of(const struct memory_log *logs, size_t count, double floor,
                                 uint64_t start_unix_ns) {
    struct memory_sum sum = memory_sum_of(logs, count, 0);
    double peak = fmax(sum.peak, floor);
    double moment = fmax(((double)sum.peak_unix_ns - (double)start_unix_ns) * 1e-9, 0);
    return (struct job_memory){.peak = peak,
                               .moment = peak > sum.peak * (1 + NOTABLE_DOUBT) ? NAN : moment,
                               .at_least = sum.peak + sum.doubt > peak * (1 + NOTABLE_DOUBT)};
}

static struct host_memory describe_host(const struct host *host, bool cut_short,
                                        uint64_t start_unix_ns) {
    struct host_memory memory = {.host = host->name,
                                 .ranks = host->ranks,
                                 .peak = NAN,
                                 .moment = NAN,
                                 .limit = NAN,
                                 .address_limit = NAN,
                                 .address_peak = NAN};
    if (!host->log_count)
        return memory;
    find_limits(&memory, host);
    memory.kill = kill_on(host, memory.limit, cut_short);
    if (host->has_unmetered_rank)
        return memory;
    struct job_memory own =
        peak_of(host->logs, host->log_count, host->largest_process, start_unix_ns);
    memory.peak = own.peak;
    memory.moment = own.moment;
    memory.at_least = own.at_least;
    return memory;
}

void describe_memory(struct profile *profile, const struct inventory *inventory,
                     const struct membership *membership) {
    AUTO(memory_logs_free) struct memory_logs logs = memory_logs_read(inventory);
    if (logs.damaged)
        profile_warn(profile, "The job's memory is unknown: %zu log%s of it could not be read.",
                     logs.damaged, plural((double)logs.damaged));
    if (logs.damaged || !logs.list.count)
        return;
    finish_climbs(&logs, inventory);
    raise_unfinished_ranks(profile, membership, &logs);
    struct hosts hosts = {0};
    AUTO_FREE bool *metered = find_metered(inventory, &logs);
    gather_ranks(&hosts, profile, inventory, membership, metered);
    for (size_t i = 0; i < logs.list.count; i++) {
        struct host *host = host_named(&hosts, profile_text(profile, logs.list.items[i].host));
        if (!host->log_count++)
            host->logs = &logs.list.items[i];
    }
    uint64_t start = inventory_start_unix_ns(inventory);
    double fullest = 0;
    bool known = true;
    for (size_t i = 0; i < hosts.list.count; i++) {
        struct host_memory memory = describe_host(&hosts.list.items[i], !profile->complete, start);
        job_memory_note_host(profile, &memory);
        known &= !isnan(memory.peak);
        fullest = fmax(fullest, memory.peak);
    }
    struct job_memory job = {.peak = NAN, .moment = NAN};
    if (known)
        job = peak_of(logs.list.items, logs.list.count, fullest, start);
    job.at_least |= membership->ranks.count < membership->size;
    job_memory_note(profile, &job);
    VECTOR_FREE(hosts.list);
    id_map_free(&hosts.by_name);
}
