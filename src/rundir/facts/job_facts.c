#include "rundir/facts/job_facts.h"

#include "names/activity.h"
#include "rundir/facts/rank_list.h"
#include "rundir/facts/run_facts.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static double seconds_between(double from_ns, double to_ns) {
    return fmax(to_ns - from_ns, 0) * 1e-9;
}

static void add_known(double *sum, double value) {
    *sum = isnan(*sum) ? value : *sum + value;
}

// One rank in one job, on its own host's monotonic clock. NAN is a moment that never came.
struct span {
    double start, began, ending, end;
    double paused; // seconds
};

static void extend_span(struct span *span, const struct arena_header *header, double end) {
    span->start = fmin(span->start, (double)header->start_ns);
    span->end = fmax(span->end, end);
    if (!header->mpi_began_ns)
        return;
    span->began = fmin(span->began, (double)header->mpi_began_ns);
    span->ending = header->mpi_ending_ns ? (double)header->mpi_ending_ns : NAN;
    span->paused += (double)header->paused_ns * 1e-9;
    if (header->paused_since_ns)
        span->paused += seconds_between((double)header->paused_since_ns, end);
}

static void add_job(struct rank *rank, const struct inventory *inventory,
                    const struct member *members, size_t count) {
    struct span span = {NAN, NAN, NAN, NAN, 0};
    for (size_t i = 0; i < count; i++) {
        const struct arena_header *header = &members[i].image->header;
        extend_span(&span, header, last_known_ns(inventory, members[i].image));
        if (header->cpu_ns)
            add_known(&rank->cpu, (double)header->cpu_ns * 1e-9);
        if (header->peak_rss)
            rank->peak_memory = fmax(rank->peak_memory, (double)header->peak_rss);
    }
    if (span.end > span.start)
        add_known(&rank->wall, seconds_between(span.start, span.end));
    if (isnan(span.began))
        return;
    add_known(&rank->startup, seconds_between(span.start, span.began));
    add_known(&rank->shutdown, isnan(span.ending) ? 0 : seconds_between(span.ending, span.end));
    add_known(&rank->paused, span.paused);
}

// Returns the number of jobs that the rank was in.
static size_t describe_rank(struct rank *rank, const struct inventory *inventory,
                            const struct rank_members *listed) {
    size_t jobs = 0;
    for (size_t first = 0, length; first < listed->count; first += length, jobs++) {
        length = membership_job_length(listed, first);
        add_job(rank, inventory, listed->members + first, length);
    }
    return jobs;
}

static void note_missing_ranks(struct profile *profile, const struct membership *membership) {
    struct rank_list missing = {0};
    uint32_t expected = 0;
    for (size_t i = 0; i <= membership->ranks.count; i++) {
        uint32_t present =
            i < membership->ranks.count ? membership->ranks.items[i].number : membership->size;
        if (present > expected)
            rank_list_add(&missing, expected, present - 1);
        expected = present + 1;
    }
    if (!missing.count)
        return;
    AUTO(buffer_free) struct buffer names = {0};
    rank_list_write(&missing, &names);
    profile->complete = false;
    profile_note(profile,
                 (struct note){NOTE_ABSENT_RANKS, ABSENT_SOME, profile_text(profile, names.data),
                               .figures = {[RANKS_PRESENT] = (double)membership->ranks.count,
                                           [RANKS_EXPECTED] = membership->size}});
}

struct core_group {
    uint32_t ranks, cores; // the second is 0 when unknown
    text_id host;
};

static const struct arena_header *leading_header(const struct rank_members *rank) {
    for (size_t i = 0; i < rank->count; i++)
        if (rank->members[i].image->header.mpi_began_ns)
            return &rank->members[i].image->header;
    return &rank->members[0].image->header;
}

// Ranks that are spawned after this may only be taking the place of others.
static uint64_t first_departure_unix_ns(const struct membership *membership) {
    uint64_t first = UINT64_MAX;
    for (size_t i = 0; i < membership->ranks.count; i++) {
        const struct arena_header *header = leading_header(&membership->ranks.items[i]);
        uint64_t end = header->start_unix_ns + (header->end_ns - header->start_ns);
        if (header->end_ns && end < first)
            first = end;
    }
    return first;
}

// Groups ranks by their host, or by the cores of it to which they are bound. Returns the first
// group that has too few, and counts them all.
static struct core_group find_crowds(const struct profile *profile,
                                     const struct membership *membership, bool by_binding,
                                     size_t *count) {
    AUTO(id_map_free) struct id_map first_in_group = {0};
    struct core_group *groups = allocate(membership->ranks.count, sizeof *groups), first = {0};
    uint64_t departure = first_departure_unix_ns(membership);
    for (uint32_t i = 0; i < membership->ranks.count; i++) {
        const struct arena_header *header = leading_header(&membership->ranks.items[i]);
        if ((header->flags & ARENA_SPAWNED) && header->start_unix_ns > departure)
            continue;
        text_id host = profile->ranks.items[i].host;
        uint32_t cores = by_binding ? header->allowed_cores : header->host_cores;
        uint64_t key = id_pair(host, by_binding ? header->first_core << 16 | cores : 0);
        struct core_group *group = &groups[id_map_intern(&first_in_group, key, i)];
        *group = (struct core_group){group->ranks + 1, cores ? cores : group->cores, host};
    }
    for (size_t i = 0; i < membership->ranks.count; i++)
        if (groups[i].cores && groups[i].ranks > groups[i].cores && !(*count)++)
            first = groups[i];
    free(groups);
    return first;
}

static void note_crowded_hosts(struct profile *profile, const struct membership *membership) {
    size_t hosts = 0, bindings = 0;
    struct core_group first = find_crowds(profile, membership, false, &hosts);
    if (!hosts)
        first = find_crowds(profile, membership, true, &bindings);
    if (!first.ranks)
        return;
    bool by_tick = leading_header(membership->ranks.items)->clock == ARENA_CLOCK_CPU;
    profile_note(profile,
                 (struct note){NOTE_SHARED_CORES, by_tick ? SAMPLED_BY_TICK : 0, first.host,
                               .figures = {[CORES_RANKS] = first.ranks,
                                           [CORES_SHARED] = first.cores,
                                           [CORES_FULL_HOSTS] = (double)hosts}});
}

static void note_outsiders(struct profile *profile, const struct membership *membership) {
    double outside = membership->outside_cpu_ns * 1e-9, all = outside + cpu_of_ranks(profile);
    if (outside > 0)
        profile_note(profile,
                     (struct note){NOTE_OUTSIDE_CPU,
                                   .figures = {[CPU_LEFT_OUT] = outside, [CPU_IN_ALL] = all}});
}

static size_t count_launchers(const struct inventory *inventory) {
    size_t count = 0;
    for (size_t i = 0; i < inventory->images.count; i++)
        count += (inventory->images.items[i].header.flags & ARENA_LAUNCHER) != 0;
    return count;
}

void explain_absent_job(struct profile *profile, const struct inventory *inventory) {
    if (!strcmp(profile_fact(profile, FACT_PROGRAM) ?: "", "sbatch"))
        profile_note(profile, (struct note){NOTE_ABSENT_RANKS, .detail = ABSENT_QUEUED});
    size_t launchers = count_launchers(inventory);
    if (!launchers)
        return;
    if (launchers == inventory->images.count)
        profile->complete = false;
    profile_note(profile, (struct note){NOTE_ABSENT_RANKS, .detail = ABSENT_ALL});
}

void describe_job(struct profile *profile, const struct inventory *inventory,
                  const struct membership *membership) {
    size_t most_jobs = 0;
    for (size_t i = 0; i < membership->ranks.count; i++) {
        size_t jobs =
            describe_rank(&profile->ranks.items[i], inventory, &membership->ranks.items[i]);
        most_jobs = jobs > most_jobs ? jobs : most_jobs;
    }
    note_missing_ranks(profile, membership);
    if (most_jobs > 1)
        profile_warn(profile, "The run holds %zu MPI jobs, which are added up by rank.", most_jobs);
    note_crowded_hosts(profile, membership);
    note_outsiders(profile, membership);
}

static bool is_mpi_in_executable(const struct profile *profile, const struct function *function) {
    // A user's Fortran routine can be called mpi_setup_, so only C's names are evidence.
    const char *routine = mpi_routine(text_of(profile, function->name));
    if (function->module == NO_ID || !routine || !isupper((unsigned char)*routine))
        return false;
    return !strstr(module_name(profile, function->module), ".so");
}

void explain_missing_counts(struct profile *profile, const struct membership *membership) {
    if (!membership->is_job || membership->has_counts)
        return;
    for (size_t i = 0; i < profile->functions.count; i++)
        if (is_mpi_in_executable(profile, &profile->functions.items[i]))
            profile_note(profile, (struct note){.topic = NOTE_STATIC_MPI});
}
