// What the diagnoses of the budget's parts have in common.
#ifndef NESTPROF_ANALYSIS_DIAGNOSE_WAIT_WORDS_H
#define NESTPROF_ANALYSIS_DIAGNOSE_WAIT_WORDS_H

#include "analysis/diagnose/diagnosis.h"
#include "analysis/parallel/waits.h"

// The wall time that the run would save without this part of the budget. That is more than the
// part's mean where other threads or ranks wait for the one that has it.
double curable_seconds(const struct budgets *budgets, enum budget_part part);

// The user's function, or else "The program". The text belongs to the inquiry.
const char *who_waits(struct inquiry *inquiry, const struct wait *wait);

// Gives the finding the wait's place, and its rank if that has most of the time.
void place_at_wait(struct inquiry *inquiry, struct finding *finding, const struct wait *wait);

#endif
