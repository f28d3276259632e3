// The rows of gprof's two tables. Times are in seconds, and a figure that is blank is NAN.
#ifndef NESTPROF_FORMATS_GPROF_ROWS_H
#define NESTPROF_FORMATS_GPROF_ROWS_H

#include <stdbool.h>
#include <stdint.h>

struct gprof_row {
    double percent, self, children, calls;
    const char *name; // points into the line
    uint32_t index;   // in the call graph
    bool is_primary;  // what an entry of the graph is about, between its callers and callees
    bool has_entry;   // gprof prints one for this function
    bool in_cycle;
};

// These change the line if it is such a row.
bool gprof_flat_row(char *line, struct gprof_row *row);
bool gprof_graph_row(char *line, struct gprof_row *row);

bool gprof_take_figure(const char **text, double *value); // with a decimal point or comma

#endif
