// What a reader must know of the report's own figures.
#include "analysis/diagnose/diagnosis.h"

#define FEW_SAMPLES 50
#define ENOUGH_WHOLE_STACKS 0.99

void find_summed_wall(struct inquiry *inquiry) {
    bool several = inquiry->budgets ? inquiry->budgets->run.threads > 1
                                    : inquiry->overview->threads > inquiry->overview->ranks;
    if (inquiry->hottest->meaning == MEANING_WALL_TIME && several)
        add_finding(inquiry, "The times below add up over threads and processes.");
}

void find_whole_ranks(struct inquiry *inquiry) {
    const struct overview *overview = inquiry->overview;
    if (overview->splits_ranks && !(isnan(overview->wall) && isnan(overview->peak_memory)))
        add_finding(inquiry,
                    "Wall time and peak memory are those of whole ranks, not of the selection.");
}

void find_memory_errors(struct inquiry *inquiry) {
    double errors = profile_counter(inquiry->profile, COUNTER_MEMORY_ERRORS);
    if (errors > 0 && inquiry->profile->threads.count > 1) // each process has a warning of its own
        add_finding(inquiry, "Over all processes, memcheck found %.0f memory error%s.", errors,
                    plural(errors));
}

void find_low_totals(struct inquiry *inquiry) {
    if (inquiry->overview->whole_stacks < ENOUGH_WHOLE_STACKS)
        add_finding(inquiry,
                    "%s of the stacks do not reach the start of their thread, so the "
                    "totals of outer functions are too low by up to that much.",
                    in_percent(1 - inquiry->overview->whole_stacks).text);
}

void find_rough_waits(struct inquiry *inquiry) {
    const char *doubt = inquiry->budgets ? budget_doubt(inquiry->budgets) : NULL;
    if (doubt)
        add_finding(inquiry, "%s", doubt);
}

void find_few_samples(struct inquiry *inquiry) {
    double samples = inquiry->hottest->samples;
    if (samples > 0 && samples < FEW_SAMPLES)
        add_finding(inquiry, "With only %.0f sample%s the shares are rough.", samples,
                    plural(samples))
            ->advice = "Run for longer, or with a higher --rate.";
}
