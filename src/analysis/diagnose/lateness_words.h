// What the diagnoses of ranks that wait for each other have in common.
#ifndef NESTPROF_ANALYSIS_DIAGNOSE_LATENESS_WORDS_H
#define NESTPROF_ANALYSIS_DIAGNOSE_LATENESS_WORDS_H

#include "analysis/diagnose/diagnosis.h"

#define NOTABLE_TURNS 0.15 // of the wall time; the jitter of any machine makes some
#define ONE_AT_A_TIME 1.15 // ranks at work, on average

static inline bool one_works_at_a_time(const struct balance *balance) {
    return balance->mean_useful * (double)balance->times.ranks.count <
           ONE_AT_A_TIME * balance->wall;
}

// Whether the time for which all ranks wait is that of a pipeline, and not of uneven work.
bool ranks_are_serialised(const struct balance *balance);

static inline struct label place_of_wait(const struct late_wait *wait) {
    return (struct label){
        .name = wait->name, .file = wait->file, .line = wait->line, .function = NO_ID};
}

// "MPI_Recv in main (chain.c:14)"
static inline const char *place_in_words(struct inquiry *inquiry, const struct late_wait *wait) {
    return listing_text(inquiry->texts, "%s in %s", wait->call,
                        function_at_line(inquiry->texts, wait->name, wait->file, wait->line));
}

#endif
