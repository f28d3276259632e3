#include "rundir/tables/waits.h"

#include "base/text.h"
#include "rundir/tables/last_stacks.h"
#include "rundir/tables/stacks.h"

#include <math.h>
#include <unistd.h>

// A process that is blocked for less may simply have come and gone between two looks.
#define NOTABLE_BLOCKED_NS 5e8

// A snapshot may be older than the waits,
// and so lack their threads and timers.
static void add_all(struct samples *samples, const struct arena_file *file,
                    const struct timer_paths *timers, struct wall *wall,
                    struct timelines *timelines) {
    AUTO(id_map_free) struct id_map placed = {0}, index_of = {0};
    AUTO_FREE struct blocked_sample *blocked = allocate(file->waits.count, sizeof *blocked);
    AUTO(stacks_free)
    struct stacks stacks = {.profile = samples->profile,
                            .symbolizer = samples->symbolizer,
                            .table = samples->table,
                            .file = file,
                            .generated.file = wall->file};
    for (size_t i = 0; i < file->waits.count; i++) {
        const struct arena_wait *wait = file->waits.items[i];
        if (!wait->ns || id_map_find(wall->threads, wait->thread) == NO_ID)
            continue;
        if (wait->hidden && wait->thread == arena_ref_of(wall->file, wall->file->threads.items[0]))
            samples->totals.unwatched_ns += (double)wait->ns;
        uint32_t node =
            samples_place_timers(samples, timers, wait->thread, wait->timer_path, &placed);
        if (wait->leaf)
            node = stacks_place(&stacks, node,
                                &(struct arena_tally){.leaf = wait->leaf, .walk = wait->walk});
        const struct arena_file_name *name = (const void *)(file->bytes + wait->path);
        blocked[i] = (struct blocked_sample){.thread = wait->thread,
                                             .node = node,
                                             .state = state_of_wait(wait),
                                             .file = wait->path ? name->path : NULL,
                                             .request_size = wait->request,
                                             .ns = (double)wait->ns,
                                             .samples = wait->samples};
        wall_add_blocked(wall, blocked[i]);
        library_callers_note(timers->callers, samples->table,
                             (struct seen_call){wait->timer_path, node, (double)wait->ns});
        id_map_intern(&index_of, arena_ref_of(file, wait), (uint32_t)i);
    }
    timelines_add_waits(timelines, wall, file, &index_of, blocked);
}

// Only the first thread counts, since a library's idle helpers are blocked in any program.
static void count_unwatched(struct sample_totals *totals, const struct wall *wall) {
    const struct arena_file *arena = wall->file;
    const struct arena_clocks *clocks =
        arena->threads.count ? arena_thread_clocks(arena->threads.items[0]) : NULL;
    if (!clocks)
        return;
    const uint64_t *counted = clocks->counted;
    double life = (double)counted[ARENA_WALL_NS];
    if (!clocks->end_ns && !(wall->header->flags & ARENA_PAUSED_NOW))
        life += fmax(wall->last_known_ns - (double)clocks->latest[ARENA_WALL_NS], 0);
    double blocked = life - (double)counted[ARENA_CPU_NS] - (double)counted[ARENA_QUEUE_NS];
    if (blocked > NOTABLE_BLOCKED_NS)
        totals->unwatched_ns += blocked;
}

// False if there is no such file.
static bool read_waits(struct samples *samples, const struct image *image, const struct wall *wall,
                       struct arena_file *file) {
    char name[WAITS_NAME_SIZE];
    waits_file_name(&image->header, name);
    AUTO_FREE char *path = format_text("%.*s%s", text_folder_size(image->path), image->path, name);
    if (access(path, F_OK) != 0) {
        count_unwatched(&samples->totals, wall);
        return false;
    }
    struct arena_header header;
    struct error damage;
    if (!arena_read_header(path, &header, &damage) ||
        (header.magic && !arena_file_read(file, path, &header, &damage)))
        profile_warn(samples->profile, "Only part of a file of waits could be read (%s: %s).", name,
                     damage.message);
    file->python = file->python ?: wall->file->python;
    return true;
}

void waits_add(struct samples *samples, const struct image *image, const struct timer_paths *timers,
               struct wall *wall, struct timelines *timelines) {
    AUTO(arena_file_free) struct arena_file file = {0};
    if (!samples->on_wall_clock && wall->accounts.count && read_waits(samples, image, wall, &file))
        add_all(samples, &file, timers, wall, timelines);
    last_stacks_add(samples, image, timers, wall, &file);
}
