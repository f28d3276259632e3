// For readers: the metrics that nestprof names itself, and what other tools' names mean.
#ifndef NESTPROF_MODEL_MEANINGS_H
#define NESTPROF_MODEL_MEANINGS_H

#include "model/profile.h"

// Adds or finds the metric of timers, calls, flops, messages, their bytes or reductions.
uint32_t standard_metric(struct profile *profile, enum meaning meaning, double scale);
enum meaning standard_meaning(const char *name); // MEANING_PLAIN for any other name

// Perf writes "cycles:u" and "cpu_core/cycles/P" for "cycles".
bool is_event(const char *event, const char *name);
bool event_is_clock(const char *event); // one of perf's, which count nanoseconds
enum meaning meaning_of_event(const char *event, enum unit unit);

// Adds or finds the metric of an event.
uint32_t event_metric(struct profile *profile, const char *event, enum unit unit, double scale);

#endif
