// The program sleeps, or was off the CPU in a profile that cannot tell why.
#include "analysis/diagnose/wait_words.h"

#define NOTABLE_SHARE 0.1  // of the wall time
#define NOTABLE_SLEEP 0.05 // seconds
#define LOW_CPU_SHARE 0.5
#define SHORTEST_RUN 0.5 // seconds

static void find_low_cpu_use(struct inquiry *inquiry) {
    const struct overview *overview = inquiry->overview;
    double busy = overview->cpu / (overview->wall * (double)overview->ranks);
    if (!overview->splits_ranks && busy < LOW_CPU_SHARE && overview->wall > SHORTEST_RUN &&
        inquiry->hottest->meaning == MEANING_CPU_TIME)
        add_finding(inquiry,
                    "The program was on a CPU for only %s of the run: the machine was busy, or it "
                    "slept or waited for files, which `nestprof run --clock wall` would show.",
                    in_percent(busy).text);
}

void find_sleep(struct inquiry *inquiry) {
    if (!inquiry->budgets) {
        find_low_cpu_use(inquiry);
        return;
    }
    const struct budget *budget = &inquiry->budgets->run;
    double all = curable_seconds(inquiry->budgets, PART_SLEEP);
    double least = fmax(NOTABLE_SHARE * budget->wall, NOTABLE_SLEEP), seconds;
    struct error error;
    AUTO(waits_free) struct waits waits = {0};
    if (all < least || !waits_of(&waits, inquiry->profile, inquiry->selection, &error))
        return;
    const struct wait *wait = worst_wait(&waits, PART_SLEEP, &seconds);
    if (!wait)
        return;
    seconds *= all / budget->parts[PART_SLEEP];
    const char *call = wait->call ? listing_text(inquiry->texts, " in %s", wait->call) : "";
    struct finding *finding;
    if (seconds >= least) {
        finding = add_finding(inquiry, "%s sleeps%s for %s of the run.", who_waits(inquiry, wait),
                              call, in_percent(seconds / budget->wall).text);
    } else {
        seconds = all;
        finding = add_finding(inquiry,
                              "The program sleeps for %s of the run, in many places, such as %s.",
                              in_percent(seconds / budget->wall).text,
                              wait->name ? who_waits(inquiry, wait) : "a library");
    }
    place_at_wait(inquiry, finding, wait);
    finding->seconds = seconds;
    finding->advice = "Remove or shorten the sleep; if it awaits something, block on that instead.";
}
