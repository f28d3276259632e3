// Writes a profile for another tool. Writers are views, since they select and reduce.
#ifndef NESTPROF_VIEWS_EXPORT_EXPORT_H
#define NESTPROF_VIEWS_EXPORT_EXPORT_H

#include "analysis/engine/query.h"

#include <stdio.h>

struct export {
    const struct query *query;
    const char *path;     // as the user gave it
    FILE *stream;         // NULL for a writer that opens its own files
    double threshold;     // for a format that gathers small branches, as a fraction
    bool renamed;         // a name had to change
    VECTOR(char *) notes; // what the format loses, and any other file written
};

struct exporter {
    const char *name;
    // The metric to write when the user names none and the profile has it; or NULL.
    const char *preferred_metric;
    bool opens_own_files, binary;
    bool (*write)(struct export *export, struct error *error);
};

extern const struct exporter *const exporters[]; // ends with NULL

void export_note(struct export *export, const char *format, ...) PRINTF_LIKE(2);
void export_note_renaming(struct export *export); // if there was any

bool export_need_seconds(const struct export *export, struct error *error);

// What a format can hold, for export_note_losses.
enum export_ability {
    KEEPS_RANKS = 1 << 0,
    KEEPS_THREADS = 1 << 1,
    KEEPS_TABLE_METRICS = 1 << 2, // every metric of the query's table, not just the query's own
    KEEPS_LINES = 1 << 3,
    KEEPS_MODULES = 1 << 4,
    KEEPS_PATHS = 1 << 5,
    KEEPS_TIMERS_OF_SAMPLES = 1 << 6,
    KEEPS_RUN_DETAILS = 1 << 7,
    KEEPS_PETSC_METRICS = 1 << 8, // calls, flops, messages, bytes and reductions
};

// Adds one note that lists what this profile has and the format cannot keep.
void export_note_losses(struct export *export, unsigned abilities);

// Whether a metric can go beside the query's own. The wall time has paths of its own, and is only
// written when it is chosen.
bool export_may_add_metric(const struct query *query, uint32_t metric);

#endif
