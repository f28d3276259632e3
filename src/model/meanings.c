#include "model/meanings.h"

#include "base/text.h"

#include <string.h>

static const char *const standard_names[MEANING_COUNT] = {
    [MEANING_TIMER_TIME] = METRIC_TIME,     [MEANING_CALLS] = METRIC_CALLS,
    [MEANING_FLOPS] = METRIC_FLOPS,         [MEANING_MESSAGES] = METRIC_MESSAGES,
    [MEANING_MESSAGE_BYTES] = METRIC_BYTES, [MEANING_REDUCTIONS] = METRIC_REDUCTIONS};

uint32_t standard_metric(struct profile *profile, enum meaning meaning, double scale) {
    bool is_time = meaning == MEANING_TIMER_TIME;
    enum unit unit = is_time                            ? UNIT_SECONDS
                     : meaning == MEANING_MESSAGE_BYTES ? UNIT_BYTES
                                                        : UNIT_COUNT;
    return profile_metric(profile, standard_names[meaning], meaning, unit, scale,
                          is_time ? METRIC_CONCURRENT : 0);
}

enum meaning standard_meaning(const char *name) {
    for (enum meaning meaning = MEANING_PLAIN; meaning < MEANING_COUNT; meaning++)
        if (standard_names[meaning] && !strcmp(name, standard_names[meaning]))
            return meaning;
    return MEANING_PLAIN;
}

bool event_is_clock(const char *event) {
    return text_starts_with(event, "cpu-clock") || text_starts_with(event, "task-clock");
}

bool is_event(const char *event, const char *name) {
    const char *slash = strchr(event, '/');
    event = slash && strchr(slash + 1, '/') ? slash + 1 : event;
    return text_starts_with(event, name) && strchr(":/,", event[strlen(name)]);
}

enum meaning meaning_of_event(const char *event, enum unit unit) {
    static const struct {
        const char *name;
        enum unit unit;
        enum meaning meaning;
    } known[] = {
        {"cpu", UNIT_SECONDS, MEANING_CPU_TIME},    {"wall", UNIT_SECONDS, MEANING_WALL_TIME},
        {"samples", UNIT_COUNT, MEANING_SAMPLES},   {"weight", UNIT_COUNT, MEANING_EFFORT},
        {"before", UNIT_COUNT, MEANING_EFFORT},     {"events", UNIT_COUNT, MEANING_EFFORT},
        {"cycles", UNIT_COUNT, MEANING_EFFORT},     {"cpu-cycles", UNIT_COUNT, MEANING_EFFORT},
        {"ref-cycles", UNIT_COUNT, MEANING_EFFORT}, {"instructions", UNIT_COUNT, MEANING_EFFORT},
        {"Ir", UNIT_COUNT, MEANING_INSTRUCTIONS},   {"leaked", UNIT_BYTES, MEANING_LEAKED},
    };
    unit = unit == UNIT_PERCENT ? UNIT_COUNT : unit;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (unit == known[i].unit && is_event(event, known[i].name))
            return known[i].meaning;
    return event_is_clock(event) ? MEANING_CPU_TIME : MEANING_PLAIN;
}

uint32_t event_metric(struct profile *profile, const char *event, enum unit unit, double scale) {
    return profile_metric(profile, event, meaning_of_event(event, unit), unit, scale, 0);
}
