// What the diagnoses of threads have in common.
#ifndef NESTPROF_ANALYSIS_DIAGNOSE_THREADS_H
#define NESTPROF_ANALYSIS_DIAGNOSE_THREADS_H

#include "analysis/diagnose/diagnosis.h"
#include "analysis/parallel/thread_use.h"

// Whether so many seconds matter to the run.
bool loss_is_notable(const struct inquiry *inquiry, double lost);

// The most seconds that an even region may seem to lose, through the error of sampling.
double imbalance_by_chance(const struct inquiry *inquiry, const struct section_row *row);

// "triangle (grid.c:9)"
const char *section_in_words(struct inquiry *inquiry, const struct section_row *row);

// Gives the finding the row's place and rank.
void place_finding(struct finding *finding, const struct section_row *row, double seconds,
                   const char *advice);

#endif
