#include "cli/launcher/vigil.h"

#include "formats/rundir/inventory.h"
#include "layout/run.h"

#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define SECOND UINT64_C(1000000000)
#define SHORTEST_PAUSE (SECOND / 10)

// However many arenas there are, looking at them takes one part in this many of a core.
#define PAUSE_PER_COST 500

static uint64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

struct vigil vigil_begin(const char *directory, const struct launch_record *record) {
    uint64_t now = read_clock(CLOCK_MONOTONIC);
    return (struct vigil){directory, record, now, now + SHORTEST_PAUSE, false};
}

static void store_heartbeat(const struct image *image, uint64_t now) {
    int file = open(image->path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return;
    // After a failure the heartbeat is older, and still true.
    (void)!pwrite(file, &now, sizeof now,
                  image->offset + (off_t)offsetof(struct arena_header, heartbeat_ns));
    close(file);
}

// `now` was read before, so whatever is found alive was alive then.
static void note_the_living(struct vigil *vigil, uint64_t now) {
    struct inventory inventory;
    struct error ignored;
    inventory_take_only(&inventory, vigil->directory, SLOTS_OF_THE_LIVING, &ignored);
    vigil->over_snapshots = inventory.images.count > 0;
    for (size_t i = 0; i < inventory.images.count; i++) {
        const struct image *image = &inventory.images.items[i];
        if (image->header.flags & ARENA_SNAPSHOT)
            continue;
        vigil->over_snapshots = false;
        if (image->alive && image->header.ending == ARENA_RUNNING &&
            image->header.heartbeat_ns + SHORTEST_PAUSE / 2 < now)
            store_heartbeat(image, now);
    }
    inventory_free(&inventory);
}

// A snapshot's timers may have ended since, so all that can be said is that the run goes on.
static void note_wall_time(const struct vigil *vigil, uint64_t now) {
    struct launch_record record = *vigil->record;
    struct error ignored;
    record.wall_ns = now - vigil->started_ns;
    launch_record_write(&record, vigil->directory, &ignored);
}

static void make_note(struct vigil *vigil, uint64_t now) {
    uint64_t cpu = read_clock(CLOCK_THREAD_CPUTIME_ID);
    if (vigil->over_snapshots)
        note_wall_time(vigil, now);
    else
        note_the_living(vigil, now);
    uint64_t pause = vigil->over_snapshots
                         ? run_snapshot_interval_ns(getenv(RUN_ENV_SNAPSHOT_MS))
                         : PAUSE_PER_COST * (read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu);
    vigil->due_ns = now + (pause > SHORTEST_PAUSE ? pause : SHORTEST_PAUSE);
}

int vigil_await_signal(struct vigil *vigil, const sigset_t *set, siginfo_t *signal,
                       uint64_t longest_ns) {
    uint64_t now = read_clock(CLOCK_MONOTONIC), left = longest_ns;
    if (vigil && vigil->due_ns < now + left)
        left = vigil->due_ns > now ? vigil->due_ns - now : 0;
    struct timespec timeout = {(time_t)(left / SECOND), (long)(left % SECOND)};
    int number = sigtimedwait(set, signal, &timeout);
    if (number < 0 && vigil && !left)
        make_note(vigil, now);
    return number;
}
