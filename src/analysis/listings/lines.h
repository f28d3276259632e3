// The cost of each source line of some functions.
#ifndef NESTPROF_ANALYSIS_LISTINGS_LINES_H
#define NESTPROF_ANALYSIS_LISTINGS_LINES_H

#include "analysis/engine/listing.h"

// Text belongs to the annotation or its profile, and is NULL when unknown.
struct source_line {
    const char *name, *file;
    uint32_t line; // 0 for the cost that has no line
    double self, total;
    const char *text;
    struct mix mix;
    struct amounts ratios; // see ratios.h
};

struct annotated_function {
    struct row row;
    VECTOR(struct source_line) lines; // by file, then by line; cost without a line comes last
};

struct annotation {
    struct listing listing; // its rows are of no use here; the rest describes the whole
    VECTOR(struct annotated_function) functions;
};

// Both give lines without text, and borrow the profile. On failure there is nothing to free.

// Matching functions that have lines, by falling total: at most `limit`, unless that is 0.
bool annotate_matches(struct annotation *annotation, const struct query *query,
                      const struct pattern *pattern, size_t limit, struct error *error);
// Functions that have lines and a noticeable total, by falling self.
bool annotate_hottest(struct annotation *annotation, const struct query *query,
                      struct error *error);

void annotation_free(struct annotation *annotation);

#endif
