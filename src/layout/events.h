// The events of perf_event that a run may sample, and what a process writes of them.
//
// Each event is a source with one metric under the event's name. Its tallies have EVENT_VALUES
// values. All but the first are 0 except in each thread's account, a tally without a stack.
#ifndef NESTPROF_LAYOUT_EVENTS_H
#define NESTPROF_LAYOUT_EVENTS_H

#include <errno.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define RUN_ENV_EVENTS "NESTPROF_EVENTS" // names, joined by commas

enum {
    MOST_EVENTS = 8,
    // Faults between samples: a prime, so as not to keep step with a loop. At 1, a fault that the
    // signal interrupts would be tried again for ever.
    EVENT_FAULT_PERIOD = 101,
};

enum event_value {
    EVENT_PLACED,
    EVENT_UNSAMPLED,   // counted, but no stack can stand for it
    EVENT_OWN,         // caused by taking samples
    EVENT_OPENED,      // how often the kernel granted a counter,
    EVENT_NEVER_RAN,   // how many of those never got onto the processor,
    EVENT_REFUSED,     // and how often it refused one
    EVENT_ERROR,       // the errno of the latest refusal
    EVENT_MULTIPLEXED, // 1 when values were scaled up
    EVENT_VALUES
};

struct event_code {
    uint32_t type; // these two as in perf_event_attr
    uint64_t config;
};

// Returns the name of the generic or software event at `index`, or NULL after the last.
static inline const char *event_listed(size_t index, struct event_code *code) {
#define HARDWARE(name)                                                                             \
    { PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name }
#define SOFTWARE(name)                                                                             \
    { PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name }
    static const struct {
        const char *name;
        struct event_code code;
    } events[] = {
        {"cycles", HARDWARE(CPU_CYCLES)},
        {"cpu-cycles", HARDWARE(CPU_CYCLES)},
        {"instructions", HARDWARE(INSTRUCTIONS)},
        {"cache-references", HARDWARE(CACHE_REFERENCES)},
        {"cache-misses", HARDWARE(CACHE_MISSES)},
        {"branches", HARDWARE(BRANCH_INSTRUCTIONS)},
        {"branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS)},
        {"branch-misses", HARDWARE(BRANCH_MISSES)},
        {"bus-cycles", HARDWARE(BUS_CYCLES)},
        {"ref-cycles", HARDWARE(REF_CPU_CYCLES)},
        {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
        {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
        {"page-faults", SOFTWARE(PAGE_FAULTS)},
        {"faults", SOFTWARE(PAGE_FAULTS)},
        {"minor-faults", SOFTWARE(PAGE_FAULTS_MIN)},
        {"major-faults", SOFTWARE(PAGE_FAULTS_MAJ)},
        {"alignment-faults", SOFTWARE(ALIGNMENT_FAULTS)},
        {"emulation-faults", SOFTWARE(EMULATION_FAULTS)},
        {"cpu-clock", SOFTWARE(CPU_CLOCK)},
        {"task-clock", SOFTWARE(TASK_CLOCK)},
    };
#undef HARDWARE
#undef SOFTWARE
    if (index >= sizeof events / sizeof *events)
        return NULL;
    *code = events[index].code;
    return events[index].name;
}

// As "LLC-load-misses". The lists are in the order of the kernel's numbers.
static inline bool event_of_cache(const char *name, struct event_code *code) {
    static const char *const caches[] = {"L1-dcache-", "L1-icache-", "LLC-", "dTLB-",
                                         "iTLB-",      "branch-",    "node-"};
    static const char *const uses[] = {"loads",        "load-misses", "stores",
                                       "store-misses", "prefetches",  "prefetch-misses"};
    for (uint64_t cache = 0; cache < sizeof caches / sizeof *caches; cache++) {
        size_t length = strlen(caches[cache]);
        for (uint64_t use = 0; use < sizeof uses / sizeof *uses; use++)
            if (!strncmp(name, caches[cache], length) && !strcmp(name + length, uses[use])) {
                *code = (struct event_code){PERF_TYPE_HW_CACHE,
                                            cache | (use / 2) << 8 | (use % 2) << 16};
                return true;
            }
    }
    return false;
}

// Takes the names of `perf list`, and raw codes as "r01c2". Each fits an arena_metric.
static inline bool event_named(const char *name, struct event_code *code) {
    const char *listed;
    for (size_t i = 0; (listed = event_listed(i, code)); i++)
        if (!strcmp(name, listed))
            return true;
    size_t digits = *name == 'r' ? strspn(name + 1, "0123456789abcdefABCDEF") : 0;
    if (!digits || digits > 16 || name[1 + digits])
        return event_of_cache(name, code);
    *code = (struct event_code){PERF_TYPE_RAW, strtoull(name + 1, NULL, 16)};
    return true;
}

static inline bool event_is_software(struct event_code code, uint64_t config) {
    return code.type == PERF_TYPE_SOFTWARE && code.config == config;
}

static inline bool event_counts_ns(struct event_code code) {
    return event_is_software(code, PERF_COUNT_SW_CPU_CLOCK) ||
           event_is_software(code, PERF_COUNT_SW_TASK_CLOCK);
}

// What the launcher tries and the runtime opens. `rate` is in samples a second.
static inline struct perf_event_attr event_request(struct event_code code, uint32_t rate) {
    struct perf_event_attr request = {.type = code.type,
                                      .size = sizeof request,
                                      .config = code.config,
                                      .sample_period = EVENT_FAULT_PERIOD,
                                      .sample_type = PERF_SAMPLE_READ,
                                      .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                     PERF_FORMAT_TOTAL_TIME_RUNNING,
                                      .exclude_kernel = 1,
                                      .exclude_hv = 1};
    if (code.type != PERF_TYPE_SOFTWARE) {
        request.freq = 1; // no one period suits all processors and programs
        request.sample_freq = rate;
    } else if (event_counts_ns(code)) {
        request.sample_period = 1000000000 / rate;
    } else if (code.config == PERF_COUNT_SW_PAGE_FAULTS_MAJ) {
        request.sample_period = 1; // each is slow, and is counted once it is over
    }
    return request;
}

// Why the kernel gave this errno.
static inline const char *event_refusal(int error) {
    switch (error) {
    case ENOENT:
    case ENODEV:
    case ENXIO:
        return "the processor has no such counter, or a virtual machine hides it";
    case EOPNOTSUPP:
        return "the processor cannot sample on it";
    case EINVAL:
        return "the processor does not know it, or the rate is above "
               "kernel.perf_event_max_sample_rate";
    case EACCES:
    case EPERM:
        return "perf_event is forbidden, by kernel.perf_event_paranoid above 2 or by a container";
    case ENOSYS:
        return "the kernel, or a container or emulator, offers no perf_event";
    case EBUSY:
        return "other events held all of the processor's counters";
    case ENOMEM:
        return "the limit on locked memory was reached";
    case EMFILE:
        return "the limit on open files was reached";
    default:
        return "the kernel refused it";
    }
}

#endif
