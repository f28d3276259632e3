#include "rundir/facts/memory_sum.h"

#include "base/memory.h"

#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

enum {
    MOST_MOMENTS = 2048,
    MOMENTS_PER_BIN = 2,
};

// Evenly spaced dates.
struct moments {
    uint64_t first, step;
    size_t count;
};

// On one host, in MEMORY_LOG_UNIT.
struct levels {
    double anonymous, mapped_share, largest_mapped, doubt;
};

struct total {
    double held, most;
};

static struct moments moments_of(const struct memory_log *logs, size_t count, uint64_t since) {
    uint64_t first = UINT64_MAX, last = 0, step = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        first = MIN(first, logs[i].start_unix_ns);
        last = MAX(last, logs[i].latest_unix_ns);
        step = MIN(step, (UINT64_C(1) << logs[i].shift) / MOMENTS_PER_BIN);
    }
    first = MIN(MAX(first, since), last);
    step = MAX(step, (last - first) / MOST_MOMENTS + 1);
    size_t steps = (last - first) / step;
    return (struct moments){last - steps * step, step, steps + 1}; // a kill's peak is at the last
}

static struct memory_level level_at(const struct memory_log *log, uint64_t date) {
    if (date >= log->start_unix_ns && date <= log->latest_unix_ns)
        return log->bins[memory_log_bin(log, date)];
    bool holds = !log->ended && date > log->latest_unix_ns &&
                 date - log->latest_unix_ns <= MEMORY_LOG_HEARTBEAT_NS * 3 / 2;
    return holds ? log->latest : (struct memory_level){0};
}

static void add_level(struct levels *sum, struct memory_level level) {
    sum->anonymous += level.anonymous;
    sum->mapped_share += level.mapped_share;
    sum->largest_mapped = MAX(sum->largest_mapped, level.largest_mapped);
    sum->doubt += level.doubt;
}

static void add_host(struct total *total, struct levels host) {
    total->held += host.anonymous + MAX(host.mapped_share, host.largest_mapped);
    total->most += host.anonymous + MAX(host.mapped_share + host.doubt, host.largest_mapped);
}

static void consider(struct memory_sum *sum, struct total total, uint64_t date) {
    if (total.held * MEMORY_LOG_UNIT > sum->peak)
        *sum = (struct memory_sum){total.held * MEMORY_LOG_UNIT,
                                   (total.most - total.held) * MEMORY_LOG_UNIT, date};
}

// The moments may pass over a narrow bin.
static void consider_alone(struct memory_sum *sum, const struct memory_log *log, uint64_t since) {
    for (uint64_t i = 0; i < log->bin_count; i++) {
        uint64_t date =
            MAX(((log->start_unix_ns >> log->shift) + i) << log->shift, log->start_unix_ns);
        struct levels levels = {0};
        struct total total = {0};
        add_level(&levels, log->bins[i]);
        add_host(&total, levels);
        if (date >= since)
            consider(sum, total, date);
    }
}

struct memory_sum memory_sum_of(const struct memory_log *logs, size_t count,
                                uint64_t since_unix_ns) {
    struct moments moments = moments_of(logs, count, since_unix_ns);
    AUTO_FREE struct levels *host = allocate(moments.count, sizeof *host);
    AUTO_FREE struct total *totals = allocate(moments.count, sizeof *totals);
    for (size_t i = 0; i < count; i++) {
        for (size_t at = 0; at < moments.count; at++)
            add_level(&host[at], level_at(&logs[i], moments.first + at * moments.step));
        if (i + 1 < count && !strcmp(logs[i].host, logs[i + 1].host))
            continue;
        for (size_t at = 0; at < moments.count; at++)
            add_host(&totals[at], host[at]);
        memset(host, 0, moments.count * sizeof *host);
    }
    struct memory_sum sum = {0};
    for (size_t at = 0; at < moments.count; at++)
        consider(&sum, totals[at], moments.first + at * moments.step);
    for (size_t i = 0; i < count; i++)
        consider_alone(&sum, &logs[i], since_unix_ns);
    return sum;
}
