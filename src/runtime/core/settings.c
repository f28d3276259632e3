#include "runtime/core/settings.h"

#include "layout/run.h"
#include "runtime/core/environment.h"
#include "runtime/core/kernel.h"
#include "runtime/core/string_builder.h"

#include <stdlib.h>

struct settings settings;

static bool has_value(const char *name, const char *value) {
    return strcmp(environment_remembered(name), value) == 0;
}

static uint32_t read_rate(void) {
    long rate = strtol(environment_remembered(RUN_ENV_RATE), NULL, 10);
    return rate < 1 ? RUN_DEFAULT_RATE : rate > RUN_MAX_RATE ? RUN_MAX_RATE : (uint32_t)rate;
}

static uint64_t read_cpu_spent(void) {
    char *rest;
    long pid = strtol(environment_find(environ, RUN_ENV_CPU_SPENT) ?: "", &rest, 10);
    return pid == kernel_pid() && *rest == ':' ? strtoull(rest + 1, NULL, 10) : 0;
}

static uint64_t read_end_of_delay(void) {
    uint64_t date = strtoull(environment_remembered(RUN_ENV_DELAY_UNTIL), NULL, 10);
    uint64_t moment = date ? date + kernel_clock(CLOCK_MONOTONIC) : 0;
    uint64_t today = date ? kernel_clock(CLOCK_REALTIME) : 0;
    return moment > today ? moment - today : 0;
}

bool settings_read(void) {
    // Not getenv: shells define their own, which is not ready when we start.
    if (!environment_find(environ, RUN_ENV_ID) || settings_are_untrusted())
        return false;
    environment_remember();
    settings.directory = environment_remembered(RUN_ENV_DIRECTORY);
    struct string_builder id = string_start(settings.run_id, sizeof settings.run_id);
    string_add(&id, environment_remembered(RUN_ENV_ID));
    if (!*settings.directory || !id.length)
        return false;
    settings.rate = read_rate();
    settings.sample = !has_value(RUN_ENV_NO_SAMPLE, "1");
    settings.no_python = has_value(RUN_ENV_NO_PYTHON, "1");
    settings.no_heap = has_value(RUN_ENV_NO_HEAP, "1");
    settings.wall_clock = has_value(RUN_ENV_CLOCK, "wall");
    settings.monotonic_timers = has_value(RUN_ENV_TIMER_CLOCK, "monotonic");
    settings.paused = has_value(RUN_ENV_PAUSED, "1");
    if (has_value(RUN_ENV_BACKING, "file"))
        settings.backing = BACKING_FILE;
    if (has_value(RUN_ENV_BACKING, "snapshot"))
        settings.backing = BACKING_SNAPSHOT;
    settings.snapshot_interval_ns =
        run_snapshot_interval_ns(environment_remembered(RUN_ENV_SNAPSHOT_MS));
    settings.delayed_until_ns = read_end_of_delay();
    settings.cpu_spent_ns = read_cpu_spent();
    return true;
}
