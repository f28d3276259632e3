#include "rundir/tables/last_stacks.h"

#include "base/process_file.h"
#include "layout/process_identity.h"
#include "model/last_stacks.h"
#include "rundir/tables/stacks.h"

#include <math.h>

// A thread that runs has a sample within this time, and a few periods.
#define SAMPLE_LASTS_NS 5e8
#define PERIODS_OF_GRACE 4
// A watcher that lives has looked again by then, and saved what it saw.
#define SIGHTING_LASTS_NS 4e9
#define LONGEST_NS 1e17 // that a sound file can give

// What the two files say of one thread. Any but the first may be NULL.
struct traces {
    const struct arena_thread *thread;
    const struct arena_position *position;
    const struct arena_tally *tally; // the position's
    const struct arena_sighting *sighting;
    const struct arena_wait *wait;  // the sighting's
    const struct arena_timer *call; // of MPI, and open
    struct arena_tally *callers;    // owned; stands in for a tally that is too new
};

struct search {
    struct samples *samples;
    const struct timer_paths *timers;
    const struct wall *wall;
    struct stacks sampled, watched;
    struct id_map placed;
    bool stopped; // the whole process
    double sample_lasts_ns;
    VECTOR(struct last_stack) found;
};

static bool is_unfinished(const struct image *image) {
    const struct arena_header *header = &image->header;
    return image->last && !(header->flags & ARENA_LAUNCHER) &&
           (header->ending == ARENA_RUNNING || header->ending == ARENA_SIGNALED ||
            (header->flags & (ARENA_ABORTED | ARENA_CUT_OFF)));
}

// The watcher may have been stopped along with it.
static bool is_stopped(const struct image *image) {
    if (!image->alive || !image->local_pid)
        return false;
    AUTO(buffer_free) struct buffer line = process_file(image->local_pid, "stat");
    char state = *process_field(line.data, PROCESS_STATE);
    return state == 'T' || state == 't';
}

static int by_address(const void *key, const void *item) {
    const uint8_t *record = *(const uint8_t *const *)item;
    return ((const uint8_t *)key > record) - ((const uint8_t *)key < record);
}

// A live reference counts only if it is to one of the records in a list, which is in file order.
static const void *listed(const struct arena_file *file, const void *records, size_t count,
                          arena_ref ref) {
    if (!count || ref > arena_ref_of(file, ((const void *const *)records)[count - 1]))
        return NULL;
    const void *const *found =
        bsearch(file->bytes + ref, records, count, sizeof(void *), by_address);
    return found ? *found : NULL;
}

static bool is_on_stack(const struct arena_file *file, arena_ref leaf, arena_ref node) {
    while (leaf > node)
        leaf = arena_node_at(file, leaf)->parent;
    return node && leaf == node;
}

// A running process may have a newer stack than the copy of its arena holds. Its callers will do.
static const struct arena_tally *older_part(const struct arena_file *arena, struct traces *traces) {
    for (size_t stay = POSITION_STAYS; stay--;) {
        arena_ref node = stay_node(traces->position->stays[stay]);
        for (size_t i = 0; node && i < arena->tallies.count; i++) {
            const struct arena_tally *tally = arena->tallies.items[i];
            if (is_on_stack(arena, tally->leaf, node)) {
                traces->callers = allocate(1, sizeof *tally);
                *traces->callers = (struct arena_tally){.leaf = node, .walk = tally->walk};
                return traces->callers;
            }
        }
    }
    return NULL;
}

// One for each of the arena's threads. The caller frees it.
static struct traces *gather(const struct arena_file *arena, const struct arena_file *waits) {
    struct traces *all = allocate(arena->threads.count, sizeof *all);
    AUTO(id_map_free) struct id_map index_of = {0};
    for (uint32_t i = 0; i < arena->threads.count; i++) {
        all[i].thread = arena->threads.items[i];
        id_map_intern(&index_of, arena_ref_of(arena, all[i].thread), i);
    }
    for (size_t i = 0; i < arena->positions.count; i++) {
        const struct arena_position *position = arena->positions.items[i];
        struct traces *traces = &all[id_map_find(&index_of, position->thread)];
        traces->position = position;
        traces->tally = listed(arena, arena->tallies.items, arena->tallies.count, position->tally);
        if (!traces->tally && !traces->callers)
            traces->tally = older_part(arena, traces);
    }
    for (size_t i = 0; i < waits->sightings.count; i++) {
        const struct arena_sighting *sighting = waits->sightings.items[i];
        uint32_t index = id_map_find(&index_of, sighting->thread);
        if (index == NO_ID)
            continue; // a snapshot may be older than the thread
        all[index].sighting = sighting;
        all[index].wait = listed(waits, waits->waits.items, waits->waits.count, sighting->wait);
    }
    for (size_t i = 0; i < arena->timers.count; i++) {
        const struct arena_timer *timer = arena->timers.items[i];
        if (timer->kind == ARENA_TIMER_MPI && arena_timer_is_open(timer->time))
            all[id_map_find(&index_of, timer->thread)].call = timer;
    }
    return all;
}

static void add(struct search *search, const struct traces *traces, enum whereabouts whereabouts,
                uint32_t node, double ns) {
    const struct wall *wall = search->wall;
    VECTOR_PUSH(search->found,
                (struct last_stack){
                    .microseconds = ns < 0            ? 0
                                    : ns > LONGEST_NS ? NAN
                                                      : floor(ns / 1e3),
                    .thread = id_map_find(wall->threads, arena_ref_of(wall->file, traces->thread)),
                    .node = node,
                    .whereabouts = whereabouts});
}

static uint32_t top_of(struct search *search, const struct traces *traces, arena_ref timer_path) {
    return samples_place_timers(search->samples, search->timers,
                                arena_ref_of(search->wall->file, traces->thread), timer_path,
                                &search->placed);
}

static void add_call(struct search *search, const struct traces *traces, double now_ns) {
    const struct arena_header *header = search->wall->header;
    double ticks = (double)(int64_t)(header->latest_tick - traces->call->started);
    double ns = now_ns - (double)header->latest_tick_ns + ticks * header->ns_per_tick;
    add(search, traces, FOUND_IN_CALL,
        top_of(search, traces, arena_ref_of(search->wall->file, traces->call)),
        fmin(ns, now_ns - (double)header->start_ns));
}

// The samples miss a wait, which may have been anywhere.
static void add_stays(struct search *search, const struct traces *traces, double now_ns) {
    const struct arena_tally *tally = traces->tally;
    double woke_ns = traces->sighting ? (double)traces->sighting->seen_ns : 0;
    uint32_t top = top_of(search, traces, tally->timer_path);
    if (tally->walk != ARENA_WALK_WHOLE)
        top = stacks_place(&search->sampled, top, &(struct arena_tally){.walk = tally->walk});
    for (size_t i = 0; i < POSITION_STAYS; i++) {
        uint64_t stay = traces->position->stays[i];
        double since_ns =
            (double)search->wall->header->start_ns + (double)stay_since(stay) * STAY_UNIT_NS;
        if (is_on_stack(search->wall->file, tally->leaf, stay_node(stay)))
            add(search, traces, FOUND_STAYING,
                stacks_place_callers(&search->sampled, top, stay_node(stay)),
                now_ns - fmax(since_ns, woke_ns));
    }
}

static void add_blocked(struct search *search, const struct traces *traces, double sampled_ns) {
    const struct arena_wait *wait = traces->wait;
    const struct arena_header *header = search->wall->header;
    struct profile *profile = search->samples->profile;
    double seen_ns = (double)traces->sighting->seen_ns, now_ns = search->wall->last_known_ns;
    if (!header->end_ns && seen_ns > now_ns)
        now_ns = seen_ns;
    uint32_t node = stacks_place(&search->watched, top_of(search, traces, wait->timer_path),
                                 &(struct arena_tally){.leaf = wait->leaf, .walk = wait->walk});
    enum state state = state_of_wait(wait);
    node = table_child(search->samples->table, node, state_frame(profile, state));
    if (wait->path && state_names_files(state)) {
        const struct arena_file_name *name =
            (const void *)(search->watched.file->bytes + wait->path);
        node = table_child(search->samples->table, node, file_frame(profile, name->path, 0));
    }
    bool stopped = search->stopped || traces->sighting->stopped;
    add(search, traces, stopped ? FOUND_STOPPED : FOUND_BLOCKED, node,
        (now_ns - seen_ns < SIGHTING_LASTS_NS ? now_ns : seen_ns) -
            fmax((double)traces->sighting->since_ns, sampled_ns));
    if (traces->call && wait->timer_path == arena_ref_of(search->wall->file, traces->call))
        add_call(search, traces, now_ns);
}

// A thread that waits for a core has no sample either, and a watcher would have seen it blocked.
static double life_of_sample(const struct wall *wall, const struct arena_file *waits) {
    bool watched = false;
    for (size_t i = 0; i < waits->sightings.count; i++)
        watched |=
            wall->last_known_ns - (double)waits->sightings.items[i]->seen_ns < SIGHTING_LASTS_NS;
    watched &= !(wall->header->flags & ARENA_PAUSED_NOW);
    return (watched ? SIGHTING_LASTS_NS : SAMPLE_LASTS_NS) +
           PERIODS_OF_GRACE * 1e9 / fmax(wall->header->rate, 1);
}

static void add_thread(struct search *search, const struct traces *traces) {
    const struct arena_tally *tally = traces->tally;
    double now_ns = search->wall->last_known_ns;
    double sampled_ns = traces->position ? (double)traces->position->seen_ns : NAN;
    if (traces->wait && !((double)traces->sighting->seen_ns < sampled_ns)) {
        add_blocked(search, traces, sampled_ns);
        return;
    }
    uint32_t node =
        tally ? stacks_place(&search->sampled, top_of(search, traces, tally->timer_path), tally)
              : NO_ID;
    bool runs = !search->stopped && now_ns - sampled_ns < search->sample_lasts_ns;
    add(search, traces,
        runs              ? FOUND_RUNNING
        : search->stopped ? FOUND_STOPPED
                          : FOUND_NOWHERE,
        node, runs ? NAN : now_ns - sampled_ns);
    if (runs && tally && traces->position)
        add_stays(search, traces, now_ns);
    if (traces->call &&
        (!runs || !tally || tally->timer_path == arena_ref_of(search->wall->file, traces->call)))
        add_call(search, traces, now_ns);
}

static bool lived_to_the_end(const struct arena_thread *thread) {
    const struct arena_clocks *clocks = arena_thread_clocks(thread);
    return thread->tid && clocks && (!clocks->end_ns || clocks->ends_with_image);
}

void last_stacks_add(struct samples *samples, const struct image *image,
                     const struct timer_paths *timers, const struct wall *wall,
                     const struct arena_file *waits) {
    const struct arena_file *arena = wall->file;
    if (!is_unfinished(image) || !samples->table->columns.count)
        return;
    struct stacks stacks = {.profile = samples->profile,
                            .symbolizer = samples->symbolizer,
                            .table = samples->table,
                            .file = arena,
                            .generated.file = arena};
    struct search search = {samples,
                            timers,
                            wall,
                            stacks,
                            stacks,
                            .stopped = is_stopped(image),
                            .sample_lasts_ns = life_of_sample(wall, waits)};
    search.watched.file = waits;
    AUTO_FREE struct traces *all = gather(arena, waits);
    for (size_t i = 0; i < arena->threads.count; i++) {
        if (lived_to_the_end(all[i].thread))
            add_thread(&search, &all[i]);
        free(all[i].callers);
    }
    if (search.found.count)
        extras_add(samples->profile, &last_stack_kind,
                   samples->profile->threads.items[search.found.items->thread].rank,
                   search.found.items, search.found.count);
    VECTOR_FREE(search.found);
    id_map_free(&search.placed);
    stacks_free(&search.sampled);
    stacks_free(&search.watched);
}
