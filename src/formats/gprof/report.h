// What gprof's flat profile and call graph say, gathered from their rows and made into one table.
#ifndef NESTPROF_FORMATS_GPROF_REPORT_H
#define NESTPROF_FORMATS_GPROF_REPORT_H

#include "formats/foreign.h"
#include "formats/gprof/rows.h"

// Zero but for the profile is new.
struct gprof_report {
    struct profile *profile;
    double stated_total; // seconds, from the head of the call graph; else 0
    VECTOR(struct gprof_function) flat, graph;
    VECTOR(struct gprof_call) calls;
    struct id_map by_index, by_ends; // functions of the graph; calls
};

void gprof_add_flat(struct gprof_report *report, const struct gprof_row *row);
// Returns the id of the function that a row of the graph names.
uint32_t gprof_add_function(struct gprof_report *report, const struct gprof_row *row);
// A call is listed with both its ends, and counts once.
void gprof_add_call(struct gprof_report *report, uint32_t caller, uint32_t callee,
                    const struct gprof_row *row);

bool gprof_lacks_entries(const struct gprof_report *report); // that the graph refers to
void gprof_make_table(struct gprof_report *report);
void gprof_report_free(struct gprof_report *report); // but not its profile

#endif
