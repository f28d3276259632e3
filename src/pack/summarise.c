#include "pack/summarise.h"

#include "analysis/diagnose/findings.h"
#include "analysis/listings/timers.h"
#include "analysis/listings/top.h"

enum {
    FEWEST_RANKS = 200 // summaries are as large as the cells of about a hundred
};

static void ask_usual_questions(const struct profile *profile) {
    struct selection everything = {0};
    struct error error;
    struct findings findings;
    if (findings_of(profile, &everything, &findings, &error))
        findings_free(&findings);
    struct query query;
    if (query_open(&query, profile, &everything, &error)) {
        struct listing top;
        list_top(&query, &top);
        listing_free(&top);
        query_close(&query);
    }
    struct timer_table timers;
    struct timer_options options = {.threshold = USUAL_TIMER_THRESHOLD};
    if (timer_table_build(&timers, profile, everything, options, &error))
        timer_table_free(&timers);
}

void summarise(const struct profile *profile) {
    summaries_clear(profile->summaries);
    profile->summaries->making = true;
    if (profile->ranks.count >= FEWEST_RANKS)
        ask_usual_questions(profile);
    profile->summaries->making = false;
}
