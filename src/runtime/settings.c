#include "runtime/settings.h"

#include "layout/run.h"
#include "runtime/environment.h"
#include "runtime/string_builder.h"

#include <stdlib.h>
#include <unistd.h>

struct settings settings;

// Not getenv: shells define their own, which is not ready when we start.
static const char *value_of(const char *name) {
    const char *value = environment_find(environ, name);
    return value ? value : "";
}

static bool has_value(const char *name, const char *value) {
    return strcmp(value_of(name), value) == 0;
}

static bool copy_value(const char *name, char *buffer, size_t capacity) {
    struct string_builder copy = string_start(buffer, capacity);
    string_add(&copy, value_of(name));
    return copy.length > 0;
}

static uint64_t read_cpu_spent(void) {
    char *rest;
    long pid = strtol(value_of(RUN_ENV_CPU_SPENT), &rest, 10);
    return pid == getpid() && *rest == ':' ? strtoull(rest + 1, NULL, 10) : 0;
}

bool settings_read(void) {
    if (!copy_value(RUN_ENV_DIRECTORY, settings.directory, sizeof settings.directory) ||
        !copy_value(RUN_ENV_ID, settings.run_id, sizeof settings.run_id))
        return false;
    long rate = strtol(value_of(RUN_ENV_RATE), NULL, 10);
    settings.rate = rate < 1              ? RUN_DEFAULT_RATE
                    : rate > RUN_MAX_RATE ? RUN_MAX_RATE
                                          : (uint32_t)rate;
    settings.sample = !has_value(RUN_ENV_NO_SAMPLE, "1");
    settings.wall_clock = has_value(RUN_ENV_CLOCK, "wall");
    settings.monotonic_timers = has_value(RUN_ENV_TIMER_CLOCK, "monotonic");
    settings.paused = has_value(RUN_ENV_PAUSED, "1");
    if (has_value(RUN_ENV_BACKING, "file"))
        settings.backing = BACKING_FILE;
    if (has_value(RUN_ENV_BACKING, "snapshot"))
        settings.backing = BACKING_SNAPSHOT;
    settings.cpu_spent_ns = read_cpu_spent();
    return true;
}
