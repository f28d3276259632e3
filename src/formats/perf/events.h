// What the names of perf's events mean, and how the events of one file become its metrics.
#ifndef NESTPROF_FORMATS_PERF_EVENTS_H
#define NESTPROF_FORMATS_PERF_EVENTS_H

#include "model/meanings.h"

enum {
    MOST_EVENTS = 500
};

bool event_is_tracepoint(const char *event);

// For a profile with one table for each metric, in the same order. Adds the sum over the core types
// of a hybrid processor, chooses the default metric, and warns that there are others.
void events_finish(struct profile *profile);

#endif
