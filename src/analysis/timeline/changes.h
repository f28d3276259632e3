// A run's phases and changes, with their times, functions, ranks and words.
#ifndef NESTPROF_ANALYSIS_TIMELINE_CHANGES_H
#define NESTPROF_ANALYSIS_TIMELINE_CHANGES_H

#include "analysis/timeline/course.h"
#include "analysis/timeline/phases.h"

struct run_phase {
    double start, end;
    const struct label *leader;
    double share; // of the work
};

struct run_change {
    enum shift_kind kind;
    double time, until;
    const struct label *place; // NULL for time in MPI
    double rank;               // NAN for the job as a whole
    double before, after;      // shares of the work; for MPI, of the wall time
    double seconds;            // of wall time that it cost; NAN for what is no slowdown
    double factor;             // by which steps have grown, if the rest costs what it did; or NAN
    const char *text;
};

// In order of time. Names and words belong to the course.
struct changes {
    VECTOR(struct run_phase) phases;
    VECTOR(struct run_change) list;
};

struct changes changes_of(struct course *course);
void changes_free(struct changes *changes);

const char *shift_kind_name(enum shift_kind kind); // for scripts

#endif
