#include "watcher/meter/history.h"

#include <stdbool.h>
#include <string.h>

static void raise_to(struct memory_level *bin, struct memory_level level) {
    if (memory_level_total(level) >= memory_level_total(*bin))
        *bin = level;
}

static void double_width(struct memory_log *log) {
    struct memory_level wider[MEMORY_LOG_BINS] = {0};
    uint32_t odd = log->start_unix_ns >> log->shift & 1;
    for (uint32_t i = 0; i < MEMORY_LOG_BINS; i++)
        raise_to(&wider[(i + odd) / 2], log->bins[i]);
    memcpy(log->bins, wider, sizeof wider);
    log->shift++;
}

void history_add(struct memory_log *log, uint64_t unix_ns, struct memory_level level) {
    while (memory_log_bin(log, unix_ns) >= MEMORY_LOG_BINS)
        double_width(log);
    uint64_t last = memory_log_bin(log, unix_ns);
    bool fell = memory_level_total(level) < memory_level_total(log->latest);
    for (uint64_t i = memory_log_bin(log, log->latest_unix_ns); i < last; i++)
        raise_to(&log->bins[i], fell ? level : log->latest);
    raise_to(&log->bins[last], level);
    log->bin_count = (uint32_t)last + 1;
    log->latest = level;
    log->latest_unix_ns = unix_ns;
}

void history_add_spike(struct memory_log *log, struct memory_level level) {
    raise_to(&log->bins[memory_log_bin(log, log->latest_unix_ns)], level);
}

void history_cap_share(struct memory_log *log, uint64_t since_unix_ns, uint32_t share) {
    for (uint64_t i = memory_log_bin(log, since_unix_ns); i < log->bin_count; i++)
        if (log->bins[i].mapped_share > share)
            log->bins[i].mapped_share = share;
    if (log->latest.mapped_share > share)
        log->latest.mapped_share = share;
}
