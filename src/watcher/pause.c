#include "watcher/pause.h"

#include "base/clock.h"

#include <signal.h>

#define LONGEST_NAP_NS (NS_PER_SECOND / 10)

// The deadline is a date, since glibc 2.28 has no other. If that is set back, one look comes late.
bool is_stopped_within(sem_t *stop, uint64_t ns) {
    uint64_t deadline = clock_ns(CLOCK_REALTIME) + ns;
    struct timespec date = {(time_t)(deadline / NS_PER_SECOND), (long)(deadline % NS_PER_SECOND)};
    return sem_timedwait(stop, &date) == 0;
}

bool is_stopped_in_pause(sem_t *stop, pid_t root, uint64_t ns) {
    bool had_root = kill(root, 0) == 0;
    for (; ns > LONGEST_NAP_NS; ns -= LONGEST_NAP_NS) {
        if (is_stopped_within(stop, LONGEST_NAP_NS))
            return true;
        if (had_root && kill(root, 0) != 0)
            return false;
    }
    return is_stopped_within(stop, ns);
}
