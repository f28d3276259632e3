// What the writers of weighted stacks share: their checks, units and notes.
#ifndef NESTPROF_VIEWS_EXPORT_STACK_EXPORT_H
#define NESTPROF_VIEWS_EXPORT_STACK_EXPORT_H

#include "analysis/listings/stacks.h"
#include "views/export/export.h"

#define MICROSECONDS 1e6
#define NANOSECONDS 1e9

// These fail with the reason, and name a format that works.
bool export_need_calls(const struct export *export, struct error *error);
bool export_need_paths(const struct export *export, struct error *error);
// For a format that spells out each path, so that its size can be the square of the profile's.
bool export_need_room(const struct stacks *stacks, const struct weights *weights,
                      struct error *error);

const char *export_metric_name(const struct export *export, uint32_t metric);
bool export_is_time(const struct export *export, uint32_t metric);

// A metric by the query's statistic: time in `per_second`, and anything else in its own unit.
struct weighing export_weighing(const struct export *export, uint32_t metric, double per_second);

// Weighs the query's own metric for a format that spells out each path, and notes whatever the
// weights do not convey. The caller frees them, even after a failure.
bool export_weigh(struct export *export, const struct stacks *stacks, double per_second,
                  struct weights *weights, struct error *error);

struct weighed_metric {
    uint32_t metric;
    struct weights weights;
};

struct weighed_metrics {
    VECTOR(struct weighed_metric) all; // the query's own comes first
};

// Weighs each metric of the table, with time in nanoseconds. Counts of calls are taken only
// `with_calls`, or as the query's own metric.
bool export_weigh_all(struct export *export, const struct stacks *stacks, bool allow_negative,
                      bool with_calls, struct weighed_metrics *metrics, struct error *error);
void weighed_metrics_free(struct weighed_metrics *metrics);

// Printable text in which each character of `reserved` has become `substitute`. Sets `renamed` if
// it differs from the name. The caller frees it.
char *export_safe_name(struct export *export, const char *name, const char *reserved,
                       char substitute);

#endif
