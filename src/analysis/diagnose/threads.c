#include "analysis/diagnose/threads.h"

#define NOTABLE_SHARE 0.08 // of the run
#define NOTABLE_SECONDS 0.03
#define STANDARD_ERRORS 2.5
#define SLOWEST_TICK 100.0 // Hz

bool loss_is_notable(const struct inquiry *inquiry, double lost) {
    return lost >= NOTABLE_SECONDS && lost >= NOTABLE_SHARE * inquiry->threads->undisturbed;
}

// By chance alone, the largest of many threads' figures lies further above their mean.
double imbalance_by_chance(const struct inquiry *inquiry, const struct section_row *row) {
    double rate = profile_counter(inquiry->profile, COUNTER_RATE_ACHIEVED);
    double error = sqrt(row->most / (rate > 0 ? rate : SLOWEST_TICK) * (1 - 1 / row->threads));
    return (STANDARD_ERRORS + sqrt(2 * log(row->threads))) * error;
}

const char *section_in_words(struct inquiry *inquiry, const struct section_row *row) {
    const struct label *place = &row->place;
    return function_at_line(inquiry->texts, place->name ?: "the program", place->file, place->line);
}

void place_finding(struct finding *finding, const struct section_row *row, double seconds,
                   const char *advice) {
    finding->place = row->place;
    finding->rank = row->rank;
    finding->seconds = seconds;
    finding->advice = advice;
}
