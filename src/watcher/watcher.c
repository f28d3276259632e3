#include "watcher/watcher.h"

#include "base/clock.h"
#include "runtime/unwind/walk.h"
#include "watcher/family.h"
#include "watcher/pace.h"
#include "watcher/pause.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LONGEST_DELAY_NS (NS_PER_SECOND / 2) // any later, and the watcher was stopped
#define SEARCH_ANYWAY_NS (2 * NS_PER_SECOND) // a container may show a made-up /proc/loadavg

enum {
    SHORTEST_SLICE_NS = 100 * 1000,
    SEARCH_REST_PER_COST = 1000,
    LEAST_REST_PER_COST = 50,
    SEARCH_REST_PER_AGE = 8, // a young run is searched sooner
};

struct watcher {
    struct family family;
    struct pace pace;
    bool search_is_owed, expects_newcomers;
    uint64_t looked_ns, searched_ns, earliest_search_ns, next_search_ns;
};

// A watcher that queues behind the program gets its turn just when the program blocks, and so sees
// too many short waits. From Linux 6.12 on, a short slice gives it a core at once.
static void ask_for_prompt_turns(void) {
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } attributes = {.size = sizeof attributes,
                    .policy = SCHED_OTHER,
                    .nice = getpriority(PRIO_PROCESS, 0),
                    .runtime_ns = SHORTEST_SLICE_NS};
    syscall(SYS_sched_setattr, 0, &attributes, 0);
    // With slack, it would be woken together with the program's timers, as their waits end.
    prctl(PR_SET_TIMERSLACK, 1);
}

static void search_if_due(struct watcher *watcher, uint64_t now) {
    if (now < (watcher->expects_newcomers ? watcher->earliest_search_ns : watcher->next_search_ns))
        return;
    // A process has its number a moment before it is listed, so one more search follows.
    bool grown = family_may_have_grown(&watcher->family), owed = watcher->search_is_owed;
    watcher->search_is_owed = grown;
    watcher->expects_newcomers = false;
    if (!grown && !owed && now - watcher->searched_ns < SEARCH_ANYWAY_NS)
        return;
    uint64_t cpu = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    family_search(&watcher->family, now);
    uint64_t cost = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu;
    uint64_t by_age = (now - watcher->pace.started) / SEARCH_REST_PER_AGE;
    watcher->searched_ns = now;
    watcher->earliest_search_ns = now + LEAST_REST_PER_COST * cost;
    watcher->next_search_ns =
        MAX(now + MIN(by_age, SEARCH_REST_PER_COST * cost), watcher->earliest_search_ns);
}

// Returns the next pause.
static uint64_t look_around(struct watcher *watcher, const struct watcher_settings *settings,
                            uint64_t pause_ns) {
    uint64_t now = clock_ns(CLOCK_MONOTONIC), elapsed = now - watcher->looked_ns;
    struct look look = {.settings = settings,
                        .now_ns = now,
                        .interval_ns = elapsed > pause_ns + LONGEST_DELAY_NS ? pause_ns : elapsed};
    look.missed_ns = elapsed - look.interval_ns;
    watcher->looked_ns = now;
    search_if_due(watcher, now);
    for (size_t i = 0; i < watcher->family.processes.count; i++)
        process_look(&watcher->family.processes.items[i], &look);
    watcher->expects_newcomers |= look.expects_newcomers;
    family_drop_ended(&watcher->family);
    return pace_next(&watcher->pace, now, clock_ns(CLOCK_THREAD_CPUTIME_ID), look.result);
}

static bool outlasts_delay(const struct watcher_settings *settings, sem_t *stop) {
    for (uint64_t date; (date = clock_ns(CLOCK_REALTIME)) < settings->first_look_unix_ns;) {
        uint64_t pause = MIN(settings->first_look_unix_ns - date, NS_PER_SECOND / 10);
        if (is_stopped_within(stop, pause) || (kill(settings->root, 0) != 0 && errno == ESRCH))
            return false;
    }
    return true;
}

void watcher_run(const struct watcher_settings *settings, sem_t *stop) {
    if (!walk_init() || !outlasts_delay(settings, stop))
        return;
    uint64_t now = clock_ns(CLOCK_MONOTONIC), cpu = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    struct watcher watcher = {
        .family = family_of(settings->root), .pace = pace_begin(now, cpu), .looked_ns = now};
    ask_for_prompt_turns();
    for (uint64_t pause = pace_next(&watcher.pace, now, cpu, (struct look_result){0});
         !is_stopped_in_pause(stop, settings->root, pause);) {
        pause = look_around(&watcher, settings, pause);
        if (!watcher.family.processes.count)
            break;
    }
    family_free(&watcher.family);
}
