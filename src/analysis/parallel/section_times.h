// Works out, for one rank, how long each section takes and what better use of threads would save.
//
// What a cure would save rests on CPU time. Waiting for a core, and the waits that it causes in
// other threads, are no fault of a section.
#ifndef NESTPROF_ANALYSIS_PARALLEL_SECTION_TIMES_H
#define NESTPROF_ANALYSIS_PARALLEL_SECTION_TIMES_H

#include "analysis/engine/crew.h"
#include "analysis/parallel/sections.h"

// Seconds, but for the last three.
enum section_figure {
    SECTION_TIME,
    SECTION_LOST,
    SECTION_UNEVEN, // of what is lost, the part that the threads' totals of work explain
    SECTION_MOST,   // CPU time of the thread with the most work
    SECTION_LEAST,
    SECTION_BUSIEST, // that thread's number; in a region, within the team
    SECTION_IDLEST,
    SECTION_WIDTH, // threads side by side
    SECTION_FIGURES
};

// `figures` gets SECTION_FIGURES for each section. Returns the seconds that the rank would have
// taken with a core for each thread.
double section_times_read(struct crew *crew, const struct sections *sections,
                          const struct query_rank *rank, double *figures);

#endif
