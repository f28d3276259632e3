// The findings that say what to change, which scripts know as `diagnoses`. The rest are verdicts
// and caveats.
#ifndef NESTPROF_ANALYSIS_DIAGNOSE_CURES_H
#define NESTPROF_ANALYSIS_DIAGNOSE_CURES_H

#include "analysis/diagnose/diagnosis.h"

bool is_diagnosis(const struct finding *finding);
bool is_hot_spot(const struct finding *finding);

// The command that shows a finding's evidence, such as "threads"; "info" for a caveat.
const char *view_of_evidence(const struct finding *finding);

// Its text and its file and line, without the advice. The caller frees it.
char *diagnosis_with_place(const struct finding *cure);
// The same after "Could save 1.20 s: ", where the seconds are known.
char *diagnosis_with_saving(const struct finding *cure);

#endif
