// What the names that other tools give to their events mean. Only readers may ask.
#ifndef NESTPROF_FORMATS_MEANINGS_H
#define NESTPROF_FORMATS_MEANINGS_H

#include "model/profile.h"

bool event_is_clock(const char *event); // one of perf's, which count nanoseconds
enum meaning meaning_of_event(const char *event, enum unit unit);

// Adds or finds the metric of an event.
uint32_t event_metric(struct profile *profile, const char *event, enum unit unit, double scale);

#endif
