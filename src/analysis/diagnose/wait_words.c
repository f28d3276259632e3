#include "analysis/diagnose/wait_words.h"

const char *who_waits(struct inquiry *inquiry, const struct wait *wait) {
    return wait->name ? listing_short_name(inquiry->texts, wait->name) : "The program";
}

void place_at_wait(struct inquiry *inquiry, struct finding *finding, const struct wait *wait) {
    double ranks = (double)inquiry->budgets->ranks.count;
    if (ranks > 1 && wait->most > 0.75 * wait->seconds * ranks)
        finding->rank = wait->most_rank;
    if (wait->name)
        finding->place = (struct label){.name = listing_text(inquiry->texts, "%s", wait->name),
                                        .file = wait->line ? wait->file : NULL,
                                        .line = wait->line,
                                        .function = NO_ID};
}
