#include "analysis/diagnose/threads.h"

#define NOTABLE_SHARE 0.05 // of the run
#define NOTABLE_SECONDS 0.03
#define STANDARD_ERRORS 4
#define SLOWEST_TICK 100.0 // Hz

bool loss_is_notable(const struct inquiry *inquiry, double lost, double work) {
    double rate = profile_counter(inquiry->profile, COUNTER_RATE_ACHIEVED);
    double error = sqrt(work / (rate > 0 ? rate : SLOWEST_TICK));
    return lost >= NOTABLE_SECONDS && lost >= NOTABLE_SHARE * inquiry->threads->undisturbed &&
           lost >= STANDARD_ERRORS * error;
}

const char *section_in_words(struct inquiry *inquiry, const struct section_row *row) {
    const struct label *place = &row->place;
    const char *name =
        place->name ? listing_short_name(inquiry->texts, place->name) : "the program";
    return place->file && place->line ? listing_text(inquiry->texts, "%s (%s:%u)", name,
                                                     text_base_name(place->file), place->line)
                                      : name;
}

void place_finding(struct finding *finding, const struct section_row *row, double seconds,
                   const char *advice) {
    finding->place = row->place;
    finding->rank = row->rank;
    finding->seconds = seconds;
    finding->advice = advice;
}
