// Puts the figures of a balance into sentences.
#ifndef NESTPROF_ANALYSIS_PARALLEL_VERDICT_H
#define NESTPROF_ANALYSIS_PARALLEL_VERDICT_H

#include "analysis/parallel/balance.h"

void word_verdict(struct balance *balance);

#endif
