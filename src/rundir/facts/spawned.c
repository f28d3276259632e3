#include "rundir/facts/spawned.h"

#include "names/activity.h"
#include "rundir/facts/rank_list.h"

#include <string.h>

struct world {
    uint64_t key;
    uint32_t size, arrivals;
    uint32_t first_rank;
};

struct worlds {
    VECTOR(struct world) list;   // in order of their start
    struct id_map launched_keys; // of the jobs that were not spawned
    struct id_map named;         // by key
    struct id_map taken;         // by world and rank
    uint32_t first_open;         // the worlds before it have all their ranks
};

static bool is_spawned(const struct member *member) {
    return member->rank != NO_RANK && (member->image->header.flags & ARENA_SPAWNED);
}

static uint32_t size_told_by(const struct member *member) {
    int32_t size = member->image->header.job_size;
    return size > 0 && (uint32_t)size > member->rank ? (uint32_t)size : member->rank + 1;
}

static uint32_t add_world(struct worlds *worlds, const struct member *member) {
    VECTOR_PUSH(worlds->list,
                (struct world){.key = member->image->header.job_key, .size = size_told_by(member)});
    return (uint32_t)worlds->list.count - 1;
}

// Hydra gives every world the key of the first job, so a rank joins the earliest that awaits it.
static uint32_t join_nameless_world(struct worlds *worlds, const struct member *member) {
    uint32_t id = worlds->first_open;
    while (id < worlds->list.count &&
           (worlds->list.items[id].key != member->image->header.job_key ||
            worlds->list.items[id].size != size_told_by(member) ||
            id_map_find(&worlds->taken, id_pair(id, member->rank)) != NO_ID))
        id++;
    if (id == worlds->list.count)
        add_world(worlds, member);
    id_map_intern(&worlds->taken, id_pair(id, member->rank), 0);
    struct world *list = worlds->list.items;
    list[id].arrivals++;
    while (worlds->first_open < worlds->list.count &&
           list[worlds->first_open].arrivals == list[worlds->first_open].size)
        worlds->first_open++;
    return id;
}

static uint32_t join_world(struct worlds *worlds, const struct member *member) {
    uint64_t key = member->image->header.job_key;
    if (!key || id_map_find(&worlds->launched_keys, key) != NO_ID)
        return join_nameless_world(worlds, member);
    uint32_t id = id_map_find(&worlds->named, key);
    if (id >= worlds->list.count)
        return id_map_intern(&worlds->named, key, add_world(worlds, member));
    // Where the launcher tells no size, the highest rank does.
    if (size_told_by(member) > worlds->list.items[id].size)
        worlds->list.items[id].size = size_told_by(member);
    return id;
}

// Returns the number of ranks that were launched.
static uint32_t note_launched_jobs(struct worlds *worlds, const struct member *placed,
                                   size_t count) {
    uint32_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (placed[i].rank == NO_RANK || is_spawned(&placed[i]))
            continue;
        id_map_intern(&worlds->launched_keys, placed[i].image->header.job_key, 0);
        size = size_told_by(&placed[i]) > size ? size_told_by(&placed[i]) : size;
    }
    return size;
}

static void find_worlds(struct worlds *worlds, const struct member *placed, size_t count,
                        uint32_t *world_of) {
    for (size_t i = 0; i < count; i++) {
        if (!is_spawned(&placed[i]))
            continue;
        uint32_t origin = image_origin(placed[i].image);
        bool inherits = origin != NO_ID && is_spawned(&placed[origin]) &&
                        placed[origin].rank == placed[i].rank &&
                        size_told_by(&placed[origin]) == size_told_by(&placed[i]);
        world_of[i] = inherits ? world_of[origin] : join_world(worlds, &placed[i]);
    }
}

// Returns the number of all ranks.
static uint64_t place_worlds(struct worlds *worlds, uint64_t next_rank) {
    for (size_t i = 0; i < worlds->list.count; i++) {
        worlds->list.items[i].first_rank = (uint32_t)next_rank;
        next_rank += worlds->list.items[i].size;
    }
    return next_rank;
}

void number_spawned_ranks(const struct inventory *inventory, struct member *placed) {
    size_t count = inventory->images.count;
    struct worlds worlds = {0};
    uint32_t launched = note_launched_jobs(&worlds, placed, count);
    AUTO_FREE uint32_t *world_of = allocate(count, sizeof *world_of);
    find_worlds(&worlds, placed, count, world_of);
    // Only a damaged file tells of more ranks than MPI can number.
    bool fit = place_worlds(&worlds, launched) <= INT32_MAX;
    for (size_t i = 0; fit && worlds.list.count && i < count; i++)
        if (is_spawned(&placed[i])) {
            placed[i].first_rank = worlds.list.items[world_of[i]].first_rank;
            placed[i].rank += placed[i].first_rank;
        }
    VECTOR_FREE(worlds.list);
    id_map_free(&worlds.launched_keys);
    id_map_free(&worlds.named);
    id_map_free(&worlds.taken);
}

// The name of the call, or NULL.
static const char *find_spawning_call(const struct profile *profile) {
    for (size_t i = 0; i < profile->functions.count; i++) {
        const char *name = text_of(profile, profile->functions.items[i].name);
        const char *routine = mpi_routine(name) ?: "";
        if (!strcmp(routine, "Comm_spawn") || !strcmp(routine, "Comm_spawn_multiple"))
            return routine - strlen("MPI_");
    }
    return NULL;
}

static void note_spawned(struct profile *profile, const struct rank_list *spawned) {
    AUTO(buffer_free) struct buffer names = {0};
    rank_list_write(spawned, &names);
    profile_note(profile,
                 (struct note){NOTE_SPAWNED_RANKS, .subject = profile_text(profile, names.data)});
}

void describe_spawned_ranks(struct profile *profile, const struct membership *membership) {
    struct rank_list spawned = {0};
    for (size_t i = 0; i < membership->ranks.count; i++) {
        const struct member *member = membership->ranks.items[i].members;
        if (member->first_rank)
            rank_list_add(&spawned, member->rank, member->rank);
    }
    const char *call = spawned.count ? NULL : find_spawning_call(profile);
    if (spawned.count)
        note_spawned(profile, &spawned);
    if (!call)
        return;
    profile->complete = false;
    profile_note(profile, (struct note){NOTE_ABSENT_RANKS, ABSENT_SPAWNED,
                                        .subject = profile_text(profile, call)});
}
