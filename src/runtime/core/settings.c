#include "runtime/core/settings.h"

#include "layout/run.h"
#include "runtime/core/environment.h"
#include "runtime/core/kernel.h"
#include "runtime/core/string_builder.h"

struct settings settings;

static bool has_value(const char *name, const char *value) {
    return strcmp(environment_remembered(name), value) == 0;
}

static bool copy_value(const char *name, char *buffer, size_t capacity) {
    struct string_builder copy = string_start(buffer, capacity);
    string_add(&copy, environment_remembered(name));
    return copy.length > 0;
}

// Moves `text` past the digits. strtol would cost every process two page faults.
static uint64_t read_number(const char **text) {
    uint64_t number = 0;
    for (; **text >= '0' && **text <= '9'; ++*text)
        number = number < UINT64_MAX / 10 ? 10 * number + (uint64_t)(**text - '0') : UINT64_MAX;
    return number;
}

static uint32_t read_rate(void) {
    const char *text = environment_remembered(RUN_ENV_RATE);
    uint64_t rate = read_number(&text);
    return rate < 1 ? RUN_DEFAULT_RATE : rate > RUN_MAX_RATE ? RUN_MAX_RATE : (uint32_t)rate;
}

static uint64_t read_cpu_spent(void) {
    const char *text = environment_find(environ, RUN_ENV_CPU_SPENT) ?: "";
    if (read_number(&text) != (uint64_t)kernel_pid() || *text++ != ':')
        return 0;
    return read_number(&text);
}

bool settings_read(void) {
    // Not getenv: shells define their own, which is not ready when we start.
    if (!environment_find(environ, RUN_ENV_ID) || settings_are_untrusted())
        return false;
    environment_remember();
    settings.directory = environment_remembered(RUN_ENV_DIRECTORY);
    if (!*settings.directory || !copy_value(RUN_ENV_ID, settings.run_id, sizeof settings.run_id))
        return false;
    settings.rate = read_rate();
    settings.sample = !has_value(RUN_ENV_NO_SAMPLE, "1");
    settings.wall_clock = has_value(RUN_ENV_CLOCK, "wall");
    settings.monotonic_timers = has_value(RUN_ENV_TIMER_CLOCK, "monotonic");
    settings.paused = has_value(RUN_ENV_PAUSED, "1");
    if (has_value(RUN_ENV_BACKING, "file"))
        settings.backing = BACKING_FILE;
    if (has_value(RUN_ENV_BACKING, "snapshot"))
        settings.backing = BACKING_SNAPSHOT;
    settings.snapshot_interval_ns =
        run_snapshot_interval_ns(environment_remembered(RUN_ENV_SNAPSHOT_MS));
    settings.cpu_spent_ns = read_cpu_spent();
    return true;
}
