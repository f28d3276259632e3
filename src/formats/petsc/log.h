// The table that each of PETSc's logs fills.
#ifndef NESTPROF_FORMATS_PETSC_LOG_H
#define NESTPROF_FORMATS_PETSC_LOG_H

#include "formats/foreign.h"

// The table's columns.
enum figure {
    FIGURE_TIME,
    FIGURE_CALLS,
    FIGURE_FLOPS,
    FIGURE_MESSAGES,
    FIGURE_BYTES,
    FIGURE_REDUCTIONS,
    FIGURES
};

enum {
    MOST_RANKS = 1 << 22
};

struct petsc_log {
    struct profile *profile;
    struct table *table;
};

struct petsc_log petsc_log_new(const char *format, enum table_shape shape); // with one rank
bool petsc_log_set_ranks(struct petsc_log *log, double ranks, const char *host,
                         struct error *error);

// Trims the name in place.
uint32_t petsc_log_node(struct petsc_log *log, uint32_t parent, enum function_kind kind,
                        char *name);

// Adds a figure that is reduced over ranks. With one rank only the mean counts.
void petsc_log_put(struct petsc_log *log, uint32_t node, enum figure figure, enum series_kind kind,
                   double value);

#endif
