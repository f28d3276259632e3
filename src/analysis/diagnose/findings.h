// What a user should look at first, worked out once for every form of the report.
#ifndef NESTPROF_ANALYSIS_DIAGNOSE_FINDINGS_H
#define NESTPROF_ANALYSIS_DIAGNOSE_FINDINGS_H

#include "analysis/diagnose/diagnosis.h"

// Borrows the profile and the selection; sentences belong to `hottest`.
struct findings {
    const struct profile *profile;
    const struct selection *selection;
    struct overview overview;
    struct budgets budgets; // if the profile has states
    struct memory memory;
    const char *peak_memory, *memory_line; // as in memory_words.h
    const char *memory_kill; // the first of the sentences, if the run was killed for memory
    const char *standstill;  // the remark on where the job hangs or hung, or NULL
    struct listing hottest;  // every row, by falling self; its warnings are those of the report
    struct listing outline;
    struct listing timers;            // an outline of them, where the other is of samples
    VECTOR(struct finding) diagnoses; // what to change, by falling seconds; a hot spot comes last
    VECTOR(struct finding) remarks;   // verdicts and caveats, whose text ends with their advice
    const char *own_cost;             // what the profiler cost, or NULL
    VECTOR(const char *) sentences;   // all of those, in the order in which they were found
    const char
        *caveat; // which figures cannot follow the selection, as one of the sentences; or NULL
    const char *next_command; // a nestprof command, such as "callers"
    const char *next_operand; // the name that it should be given, or NULL
};

// A profile without any metric gives the overview and warnings alone.
bool findings_of(const struct profile *profile, const struct selection *selection,
                 struct findings *findings, struct error *error);
void findings_free(struct findings *findings);

#endif
