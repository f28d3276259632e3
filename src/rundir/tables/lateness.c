#include "rundir/tables/lateness.h"

#include "base/hash.h"
#include "model/lateness.h"
#include "rundir/tables/stacks.h"

#include <math.h>
#include <string.h>

enum {
    KEY_BITS = 48
};

struct source {
    struct rank_jobs *rank;
    const struct arena_header *header;
    const struct timer_paths *timers;
    struct stacks stacks;
    uint32_t first_rank; // of its world
    VECTOR(struct call_site) sites;
    struct id_map site_of; // by timer
};

static void add_sites(struct source *source) {
    const struct arena_file *file = source->timers->file;
    struct profile *profile = source->stacks.profile;
    AUTO(id_map_free) struct id_map known = {0};
    for (size_t i = 0; i < file->timers.count; i++) {
        const struct arena_timer *timer = file->timers.items[i];
        if (timer->kind != ARENA_TIMER_MPI)
            continue;
        const struct timer_step *step = &source->timers->steps[i];
        const struct arena_mpi_call *sums = arena_mpi_call_of(timer);
        uint32_t caller = stacks_frame_at(&source->stacks, sums->caller);
        uint32_t call = profile_frame(
            profile, (struct frame){.function = profile->frames.items[step->frame].function});
        uint32_t index = id_map_intern(&known, id_pair(caller, call), (uint32_t)known.count);
        if (index == source->sites.count)
            VECTOR_PUSH(source->sites, (struct call_site){.caller = caller, .call = call});
        struct call_site *site = &source->sites.items[index];
        site->ns += step->ns;
        site->calls += (double)timer->calls;
        site->bytes += (double)sums->bytes;
        id_map_intern(&source->site_of, arena_ref_of(file, timer), index);
    }
    extras_add(profile, &call_site_kind, source->rank->index, source->sites.items,
               source->sites.count);
}

static void add_peers(const struct source *source) {
    VECTOR(struct awaited_peer) peers = {0};
    for (size_t i = 0; i < LATENESS_PEERS; i++) {
        const struct arena_awaited *awaited = &source->timers->file->lateness->awaited[i];
        uint32_t site = id_map_find(&source->site_of, awaited->timer);
        if (site != NO_ID && (int64_t)awaited->peer < source->header->job_size)
            VECTOR_PUSH(peers, (struct awaited_peer){
                                   round((double)awaited->ticks * source->header->ns_per_tick),
                                   source->rank->sites + site, source->first_rank + awaited->peer});
    }
    extras_add(source->stacks.profile, &awaited_peer_kind, source->rank->index, peers.items,
               peers.count);
    VECTOR_FREE(peers);
}

static bool is_of_sampler(const struct arena_file *file, const struct arena_tally *tally) {
    return tally->samples && tally->values[0] &&
           (!tally->source || file->sources.items[tally->source - 1]->is_sampler);
}

// NULL if there is none. The file lists its tallies in the order of their places.
static const struct arena_tally *sampler_tally_at(const struct arena_file *file, arena_ref ref) {
    for (size_t low = 0, high = file->tallies.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct arena_tally *tally = file->tallies.items[middle];
        if (arena_ref_of(file, tally) == ref)
            return is_of_sampler(file, tally) ? tally : NULL;
        if (arena_ref_of(file, tally) < ref)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

// Returns the node of a tally's own samples, which is in the table already.
static uint32_t node_of(struct source *source, struct samples *samples,
                        const struct arena_tally *tally, struct id_map *placed) {
    return stacks_place(
        &source->stacks,
        samples_place_timers(samples, source->timers, tally->thread, tally->timer_path, placed),
        tally);
}

// A library or an interpreter calls MPI from one instruction for many lines of the user's.
static void add_stacks(struct source *source, struct samples *samples, struct id_map *placed) {
    const struct arena_file *file = source->timers->file;
    AUTO(id_map_free) struct id_map known = {0};
    VECTOR(struct site_stack) stacks = {0};
    for (size_t i = 0; i < file->tallies.count; i++) {
        const struct arena_tally *tally = file->tallies.items[i];
        uint32_t site = id_map_find(&source->site_of, tally->timer_path);
        if (site >= source->sites.count || !is_of_sampler(file, tally))
            continue;
        uint32_t leaf = node_of(source, samples, tally, placed), node = leaf;
        for (const struct node *nodes = samples->table->nodes.items;
             node != ROOT_NODE && nodes[node].frame != source->sites.items[site].caller;)
            node = nodes[node].parent;
        node = node == ROOT_NODE ? leaf : node;
        uint32_t index = id_map_intern(&known, id_pair(site, node), (uint32_t)known.count);
        double ns = (double)tally->values[0];
        if (index >= stacks.count)
            VECTOR_PUSH(stacks, (struct site_stack){ns, source->rank->sites + site, node});
        else
            stacks.items[index].ns += ns;
    }
    extras_add(samples->profile, &site_stack_kind, source->rank->index, stacks.items, stacks.count);
    VECTOR_FREE(stacks);
}

// Ranks that disagree on a call's function, or on their group's count at the end, have not
// numbered alike, and so get different keys.
static double key_of(const struct source *source, const struct arena_meeting *stored,
                     uint32_t site) {
    const struct profile *profile = source->stacks.profile;
    const struct arena_group *group = &source->timers->file->lateness->groups[stored->group];
    const char *name = frame_name(profile, source->sites.items[site].call);
    const uint64_t parts[] = {
        group->members, stored->number, source->header->mpi_ending_ns ? group->meetings : 0,
        id_pair(source->rank->jobs, source->first_rank), hash_bytes(name, strlen(name))};
    return (double)(hash_word(hash_bytes(parts, sizeof parts)) >> (64 - KEY_BITS));
}

static int by_key(const void *left, const void *right) {
    double a = ((const struct meeting *)left)->key, b = ((const struct meeting *)right)->key;
    return (a > b) - (a < b);
}

static void add_meetings(struct source *source, struct samples *samples, struct id_map *placed) {
    const struct arena_file *file = source->timers->file;
    VECTOR(struct meeting) meetings = {0};
    for (size_t i = 0; i < file->meetings.count * MEETINGS_PER_PAGE; i++) {
        const struct arena_meeting *stored =
            &file->meetings.items[i / MEETINGS_PER_PAGE]->items[i % MEETINGS_PER_PAGE];
        uint32_t site = id_map_find(&source->site_of, stored->timer);
        if (site >= source->sites.count || stored->group >= LATENESS_GROUPS ||
            file->lateness->groups[stored->group].size < 2)
            continue;
        const struct arena_tally *tally = samples ? sampler_tally_at(file, stored->work) : NULL;
        double gap = fmax((double)brief_value(stored->gap_ticks), 1);
        VECTOR_PUSH(
            meetings,
            (struct meeting){
                .key = key_of(source, stored, site),
                .ns = round((double)brief_value(stored->ticks) * source->header->ns_per_tick),
                .weight = round(WHOLE_MEETING * fmax((double)file->lateness->threshold / gap, 1)),
                .work_ns = tally ? (double)brief_value(stored->work_ns) : 0,
                .members = file->lateness->groups[stored->group].size,
                .site = source->rank->sites + site,
                .work = tally ? node_of(source, samples, tally, placed) : NO_ID});
    }
    if (meetings.count)
        qsort(meetings.items, meetings.count, sizeof *meetings.items, by_key);
    extras_add(source->stacks.profile, &meeting_kind, source->rank->index, meetings.items,
               meetings.count);
    VECTOR_FREE(meetings);
}

void lateness_add(struct rank_jobs *rank, struct samples *samples,
                  const struct arena_header *header, const struct timer_paths *timers) {
    if (!timers->file->lateness || header->rank < 0 || (uint32_t)header->rank > rank->number)
        return;
    struct source source = {.rank = rank,
                            .header = header,
                            .timers = timers,
                            .stacks = {.profile = samples->profile,
                                       .symbolizer = samples->symbolizer,
                                       .table = samples->table,
                                       .file = timers->file},
                            .first_rank = rank->number - (uint32_t)header->rank};
    bool sampled = header->clock != ARENA_CLOCK_NONE && samples->table->columns.count &&
                   (header->clock == ARENA_CLOCK_WALL) == samples->on_wall_clock;
    AUTO(id_map_free) struct id_map placed = {0};
    add_sites(&source);
    add_peers(&source);
    if (sampled)
        add_stacks(&source, samples, &placed);
    add_meetings(&source, sampled ? samples : NULL, &placed);
    rank->jobs++;
    rank->sites += (uint32_t)source.sites.count;
    stacks_free(&source.stacks);
    VECTOR_FREE(source.sites);
    id_map_free(&source.site_of);
}
