// The program was mostly off the CPU, where its samples cannot see.
#include "analysis/diagnose/diagnosis.h"

#define LOW_CPU_SHARE 0.5
#define SHORTEST_RUN 0.5 // seconds

void find_sleep(struct inquiry *inquiry) {
    const struct overview *overview = inquiry->overview;
    double busy = overview->cpu / (overview->wall * (double)overview->ranks);
    if (!overview->splits_ranks && busy < LOW_CPU_SHARE && overview->wall > SHORTEST_RUN &&
        inquiry->hottest->meaning == MEANING_CPU_TIME)
        add_finding(inquiry,
                    "The program was on a CPU for only %s of the run: the machine was busy, or it "
                    "slept or waited for files, which `nestprof run --clock wall` would show.",
                    in_percent(busy).text);
}
