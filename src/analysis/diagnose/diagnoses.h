// Runs the diagnoses.
#ifndef NESTPROF_ANALYSIS_DIAGNOSE_DIAGNOSES_H
#define NESTPROF_ANALYSIS_DIAGNOSE_DIAGNOSES_H

#include "analysis/diagnose/diagnosis.h"

enum evidence {
    OF_NOTE,    // one note; its findings are warnings in every view
    OF_LIMITS,  // the job's memory, for what the report says first
    OF_BALANCE, // the verdict of `ranks` and of the report
    OF_RUN,     // the overview, hottest rows and timers, for the report
    OF_QUALITY, // the same, for the report's warnings
};

// Adds what the diagnoses of this evidence find, the weightiest first.
void diagnose(struct inquiry *inquiry, enum evidence evidence);

// The text with its advice, which lives as long as the inquiry's texts.
const char *finding_in_words(struct inquiry *inquiry, const struct finding *finding);

// Makes the balance's sentences.
void diagnose_balance(struct balance *balance);

// Makes the warnings that every view gives. Call it once, on a valid profile that is to be shown.
void diagnose_notes(struct profile *profile);

#endif
