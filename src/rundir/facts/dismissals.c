#include "rundir/facts/dismissals.h"

#include <string.h>

// Times are doubles, since those of a damaged file may be anything.
#define DYING_NS 1e9           // on a busy machine, a process is seen alive for a while after it
#define LOADING_NS 1e8         // from exec to the start of the runtime
#define VIGIL_NS_PER_IMAGE 2e7 // the launcher looks less often when processes are many
#define NOTABLE_UNSAVED_NS 2e7 // of CPU time

enum {
    TIMED_OUT_STATUS = 124 // of timeout(1). Above it, shells tell of signals
};

static bool was_stopping(const struct arena_header *header) {
    return header->ending == ARENA_SIGNALED ||
           (header->ending == ARENA_EXITED && header->end_code >= TIMED_OUT_STATUS);
}

static void add(struct dismissals *dismissals, const struct arena_header *sender,
                const struct arena_dismissal *sent) {
    uint32_t id = (uint32_t)dismissals->list.count;
    VECTOR_PUSH(dismissals->list,
                (struct dismissal){*sent, sender->pid, was_stopping(sender), NO_ID});
    struct dismissal *list = dismissals->list.items;
    uint32_t first =
        id_map_intern(&dismissals->first_by_target, process_key(sender, sent->target), id);
    if (first != id) {
        list[id].next = list[first].next;
        list[first].next = id;
    }
}

struct dismissals dismissals_read(const struct inventory *inventory) {
    struct dismissals dismissals = {.inventory = inventory};
    for (size_t i = 0; i < inventory->images.count; i++) {
        const struct image *image = &inventory->images.items[i];
        // What MPI's launchers kill, the program did not mean to end.
        if ((image->header.flags & (ARENA_DISMISSES | ARENA_LAUNCHER)) != ARENA_DISMISSES)
            continue;
        struct arena_file file;
        struct error ignored; // told when the samples are read
        image_read(image, &file, &ignored);
        for (size_t at = 0; at < file.dismissals.count; at++)
            add(&dismissals, &image->header, file.dismissals.items[at]);
        arena_file_free(&file);
    }
    return dismissals;
}

void dismissals_free(struct dismissals *dismissals) {
    VECTOR_FREE(dismissals->list);
    id_map_free(&dismissals->first_by_target);
}

// The sender of a signal to a group cannot know which members were dead already. But the launcher
// notes who is alive, in the arenas on its host that are no snapshots.
static bool was_long_dead(const struct inventory *inventory, const struct arena_header *header,
                          double moment_ns) {
    bool watched = inventory->launch.host && !strcmp(inventory->launch.host, header->host) &&
                   !(header->flags & ARENA_SNAPSHOT) && header->ending == ARENA_RUNNING;
    double patience_ns = DYING_NS + VIGIL_NS_PER_IMAGE * (double)inventory->images.count;
    return watched && (double)header->heartbeat_ns + patience_ns < moment_ns;
}

static bool fits(const struct inventory *inventory, const struct arena_dismissal *sent,
                 const struct image *image) {
    const struct arena_header *header = &image->header;
    double sent_ns = (double)sent->sent_ns;
    if (image->pid_reused_ns && image->pid_reused_ns < sent->sent_ns)
        return false;
    if (header->ending == ARENA_SIGNALED)
        return header->end_code == sent->signal;
    // One that lived on had handled the signal, and died of something else.
    return (double)header->heartbeat_ns <= sent_ns + DYING_NS &&
           !(sent->target < 0 && was_long_dead(inventory, header, sent_ns));
}

// The earliest that fits, of these and `found`.
static const struct dismissal *search(const struct dismissals *dismissals,
                                      const struct image *image, int32_t target,
                                      const struct dismissal *found) {
    const struct dismissal *list = dismissals->list.items;
    for (uint32_t i =
             id_map_find(&dismissals->first_by_target, process_key(&image->header, target));
         i != NO_ID; i = list[i].next)
        if (fits(dismissals->inventory, &list[i].sent, image) &&
            (!found || list[i].sent.sent_ns < found->sent.sent_ns))
            found = &list[i];
    return found;
}

const struct dismissal *dismissal_of(const struct dismissals *dismissals,
                                     const struct image *image) {
    const struct arena_header *header = &image->header;
    if (image->alive || header->ending == ARENA_EXITED)
        return NULL;
    const struct dismissal *found = search(dismissals, image, header->pid, NULL);
    // It may have become the leader of a group since it started.
    found = search(dismissals, image, -header->pid, found);
    return header->process_group > 0 ? search(dismissals, image, -header->process_group, found)
                                     : found;
}

bool dismissal_lost_time(const struct dismissals *dismissals, const struct dismissal *dismissal,
                         const struct image *image) {
    if (!(image->header.flags & ARENA_SNAPSHOT) || image->header.ending != ARENA_RUNNING)
        return false;
    double saved_ns = (double)image->header.cpu_ns;
    for (const struct image *earlier = image; earlier->previous != NO_ID;) {
        earlier = &dismissals->inventory->images.items[earlier->previous];
        saved_ns += (double)earlier->header.cpu_ns;
    }
    double used_ns = (double)dismissal->sent.target_cpu_ns;
    return used_ns == 0 || used_ns > saved_ns + NOTABLE_UNSAVED_NS;
}

bool was_dismissed_while_loading(const struct dismissals *dismissals, const struct image *image) {
    const struct dismissal *dismissal = dismissal_of(dismissals, image);
    return dismissal && (double)dismissal->sent.sent_ns < (double)image->header.end_ns + LOADING_NS;
}
