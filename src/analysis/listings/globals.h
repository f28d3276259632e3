// The figures of whole ranks: time, flops, flop rate, memory, messages, volume and reductions.
#ifndef NESTPROF_ANALYSIS_LISTINGS_GLOBALS_H
#define NESTPROF_ANALYSIS_LISTINGS_GLOBALS_H

#include "analysis/engine/query.h"

struct global_figure {
    const char *name;
    enum unit unit;
    double max, max_rank, min, mean, total; // over ranks; NAN where unknown
};

// Not finite if a rank has none.
static inline double global_max_over_min(const struct global_figure *figure) {
    return figure->max / figure->min;
}

struct global_figures {
    VECTOR(struct global_figure) list; // those that the profile has; the caller frees it
};

// The time is that of the timers, or where the query has none its own metric.
struct global_figures global_figures_of(const struct query *query);
const struct global_figure *global_figure_named(const struct global_figures *figures,
                                                const char *name); // or NULL

#endif
