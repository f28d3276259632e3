// The table that each of PETSc's logs fills.
#ifndef NESTPROF_FORMATS_PETSC_LOG_H
#define NESTPROF_FORMATS_PETSC_LOG_H

#include "formats/foreign.h"

// The table's first columns.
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

struct petsc_log petsc_log_new(struct profile *profile, enum table_shape shape);
bool petsc_log_set_ranks(struct petsc_log *log, double ranks, const char *host,
                         struct error *error);

// Trims the name in place.
uint32_t petsc_log_node(struct petsc_log *log, uint32_t parent, enum function_kind kind,
                        char *name);

// The column of a further metric, which is unknown wherever it is not put.
uint32_t petsc_log_column(struct petsc_log *log, const char *metric, enum unit unit);

// Adds a figure that is reduced over ranks. With one rank only the mean counts.
void petsc_log_put(struct petsc_log *log, uint32_t node, uint32_t column, enum series_kind kind,
                   double value);

// For a log that has each rank's own figures: the rank's series, with those of the ranks before it.
uint32_t petsc_log_rank_series(struct petsc_log *log, uint32_t rank);
// Leaves the last of those ranks out, with a warning, since its missing rows would pass for zeros.
void petsc_log_drop_last_rank(struct petsc_log *log);

#endif
