#include "launch/process/life_watch.h"

#include "base/clock.h"
#include "layout/run.h"
#include "rundir/files/inventory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define SHORTEST_PAUSE (NS_PER_SECOND / 10)

// However many arenas there are, looking at them takes one part in this many of a core.
#define PAUSE_PER_COST 500
// This much comes on top, since a long pause would lose most of a short run.
#define FIRST_ALLOWANCE (NS_PER_SECOND / 50)

struct life_watch life_watch_begin(const char *directory, const struct launch_record *record) {
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    return (struct life_watch){directory, record, now, now + SHORTEST_PAUSE, 0, false};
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
static void note_the_living(struct life_watch *watch, uint64_t now) {
    AUTO(inventory_free) struct inventory inventory;
    struct error ignored;
    inventory_take_only(&inventory, watch->directory, SLOTS_OF_THE_LIVING, &ignored);
    watch->over_snapshots = inventory.images.count > 0;
    for (size_t i = 0; i < inventory.images.count; i++) {
        const struct image *image = &inventory.images.items[i];
        if (image->header.flags & ARENA_SNAPSHOT)
            continue;
        watch->over_snapshots = false;
        if (image->alive && image->header.ending == ARENA_RUNNING &&
            image->header.heartbeat_ns + SHORTEST_PAUSE / 2 < now)
            store_heartbeat(image, now);
    }
}

// A snapshot's timers may have ended since, so all that can be said is that the run goes on.
static void note_wall_time(const struct life_watch *watch, uint64_t now) {
    struct launch_record record = *watch->record;
    struct error ignored;
    record.wall_ns = now - watch->started_ns;
    launch_record_write(&record, watch->directory, &ignored);
}

static void make_note(struct life_watch *watch, uint64_t now) {
    uint64_t cpu = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    if (watch->over_snapshots)
        note_wall_time(watch, now);
    else
        note_the_living(watch, now);
    uint64_t cost = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu, pause = 0;
    watch->spent_ns += cost;
    if (watch->over_snapshots)
        pause = run_snapshot_interval_ns(getenv(RUN_ENV_SNAPSHOT_MS));
    else if (watch->spent_ns > FIRST_ALLOWANCE)
        pause = PAUSE_PER_COST * cost;
    watch->due_ns = now + (pause > SHORTEST_PAUSE ? pause : SHORTEST_PAUSE);
}

int life_watch_await_signal(struct life_watch *watch, const sigset_t *set, siginfo_t *signal,
                            uint64_t longest_ns) {
    uint64_t now = clock_ns(CLOCK_MONOTONIC), left = longest_ns;
    if (watch && watch->due_ns < now + left)
        left = watch->due_ns > now ? watch->due_ns - now : 0;
    struct timespec timeout = {(time_t)(left / NS_PER_SECOND), (long)(left % NS_PER_SECOND)};
    int number = sigtimedwait(set, signal, &timeout);
    if (number < 0 && watch && !left)
        make_note(watch, now);
    return number;
}
