#include "runtime/core/process.h"

#include "runtime/core/arena.h"
#include "runtime/core/identity.h"
#include "runtime/core/lock.h"
#include "runtime/core/settings.h"
#include "runtime/core/timer_clock.h"

#pragma GCC visibility push(default)
#include "nestprof.h"
#pragma GCC visibility pop

#include <stdatomic.h>

#define HEARTBEAT_INTERVAL (100 * MILLISECOND)
#define HEARTBEATS_PER_MEMORY_READING 10 // a reading can cost as much as several samples

struct process this_process;
int nestprof_may_record = 1;
static _Atomic uint64_t next_heartbeat_ns, heartbeats;

bool process_is_recorded(void) {
    // A bare clone into a new container can have its parent's pid, but never its arena.
    return this_process.recorded_pid && this_process.recorded_pid == kernel_pid() &&
           (this_process.recorded_pid != 1 || kernel_can_read(arena, sizeof arena->magic));
}

uint64_t process_cpu_ns(void) {
    uint64_t total = kernel_clock(CLOCK_PROCESS_CPUTIME_ID);
    return total > settings.cpu_spent_ns ? total - settings.cpu_spent_ns : 0;
}

void process_update_figures(uint64_t now, uint64_t peak_rss) {
    if (settings.delaying)
        settings.cpu_spent_ns += process_cpu_ns();
    LIVE_SET(arena->cpu_ns, settings.delaying ? 0 : process_cpu_ns());
    if (peak_rss > arena->peak_rss)
        LIVE_SET(arena->peak_rss, peak_rss);
    LIVE_SET(arena->heartbeat_ns, now);
    timer_clock_calibrate();
}

void process_heartbeat(void) {
    uint64_t now = monotonic_ns(), due = next_heartbeat_ns;
    LIVE_SET(arena->heartbeat_ns, now);
    if (now < due ||
        !atomic_compare_exchange_strong(&next_heartbeat_ns, &due, now + HEARTBEAT_INTERVAL))
        return;
    bool measure_memory = heartbeats++ % HEARTBEATS_PER_MEMORY_READING == 0;
    uint64_t peak_rss = measure_memory ? identity_peak_rss() : 0;
    lock_acquire();
    identity_record_command();
    process_update_figures(now, peak_rss);
    lock_release();
    arena_save_if_due(now);
}

void process_after_fork(void) {
    settings.cpu_spent_ns = 0;
    next_heartbeat_ns = heartbeats = 0;
}
