#include "analysis/diagnose/wait_words.h"

#define MATCHING_WAIT 0.9

// Where the other threads wait as long, all of one thread's time holds up the rank. The kernel's
// time is work, for which a serial section claims the others' wait.
static double rank_held_up(const struct budget *budget, enum budget_part part) {
    double others = (budget->threads - 1) * budget->parts[part];
    bool waited_out = part != PART_SYSTEM && budget->parts[PART_THREADS] >= MATCHING_WAIT * others;
    return fmin(budget->parts[part] * (waited_out ? budget->threads : 1), budget->wall);
}

double curable_seconds(const struct budgets *budgets, enum budget_part part) {
    double mean = 0, longest = 0, longest_cured = 0;
    for (size_t i = 0; i < budgets->ranks.count; i++) {
        const struct budget *budget = &budgets->ranks.items[i].budget;
        double own = rank_held_up(budget, part),
               busy = budget->wall - rank_held_up(budget, PART_MPI);
        mean += own / (double)budgets->ranks.count;
        longest = fmax(longest, busy);
        longest_cured = fmax(longest_cured, busy - own);
    }
    return fmax(mean, longest - longest_cured); // ranks may also take turns
}

const char *who_waits(struct inquiry *inquiry, const struct wait *wait) {
    return wait->name ? listing_short_name(inquiry->texts, wait->name) : "The program";
}

void place_at_wait(struct inquiry *inquiry, struct finding *finding, const struct wait *wait) {
    double ranks = (double)inquiry->budgets->ranks.count;
    if (ranks > 1 && wait->most > 0.75 * wait->seconds * ranks)
        finding->rank = wait->most_rank;
    if (wait->name)
        finding->place = (struct label){.name = listing_copy(inquiry->texts, wait->name),
                                        .file = wait->line ? wait->file : NULL,
                                        .line = wait->line,
                                        .function = NO_ID};
}
