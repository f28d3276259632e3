#include "launch/process/hardware.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    AMPLE_DESCRIPTORS = 64 // with fewer, counters could take those that starting a program needs
};

static const uint64_t events[HARDWARE_EVENTS] = {
    [HARDWARE_CYCLES] = PERF_COUNT_HW_CPU_CYCLES,
    [HARDWARE_INSTRUCTIONS] = PERF_COUNT_HW_INSTRUCTIONS,
    [HARDWARE_BRANCHES] = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
    [HARDWARE_BRANCH_MISSES] = PERF_COUNT_HW_BRANCH_MISSES,
    [HARDWARE_CACHE_MISSES] = PERF_COUNT_HW_CACHE_MISSES,
};

// It stays off in this process. Each child's copy starts at its exec, and adds to this one.
static int open_counter(uint32_t type, uint64_t event, bool user_only) {
    struct perf_event_attr settings = {
        .size = sizeof settings,
        .type = type,
        .config = event,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = 1,
        .inherit = 1,
        .enable_on_exec = 1,
        .exclude_kernel = user_only,
        .exclude_hv = user_only,
    };
    return (int)syscall(SYS_perf_event_open, &settings, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static int clock_error(bool user_only) {
    int counter = open_counter(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, user_only);
    if (counter < 0)
        return errno;
    close(counter);
    return 0;
}

int hardware_sampling_error(void) {
    return clock_error(true);
}

struct hardware hardware_start(bool wanted) {
    struct hardware hardware = {0};
    bool room = wanted && sysconf(_SC_OPEN_MAX) >= AMPLE_DESCRIPTORS;
    for (size_t i = 0; i < HARDWARE_EVENTS; i++) {
        int counter = room ? open_counter(PERF_TYPE_HARDWARE, events[i], hardware.user_only) : -1;
        if (room && i == 0 && counter < 0 && (errno == EACCES || errno == EPERM)) {
            hardware.user_only = true;
            counter = open_counter(PERF_TYPE_HARDWARE, events[i], true);
        }
        hardware.counters[i] = counter;
    }
    return hardware;
}

// Scaled up when the event had to share a counter. 0 when it never had one.
static uint64_t read_counter(int counter) {
    struct {
        uint64_t value, enabled_ns, running_ns;
    } reading;
    if (read(counter, &reading, sizeof reading) != sizeof reading || !reading.running_ns)
        return 0;
    return (uint64_t)((__uint128_t)reading.value * reading.enabled_ns / reading.running_ns);
}

void hardware_finish(struct hardware *hardware, struct launch_record *record) {
    record->user_only = hardware->user_only;
    for (size_t i = 0; i < HARDWARE_EVENTS; i++)
        if (hardware->counters[i] >= 0) {
            record->hardware[i] = read_counter(hardware->counters[i]);
            close(hardware->counters[i]);
        }
}
