// More ranks than cores.
#include "analysis/diagnose/diagnosis.h"

void find_shared_cores(struct inquiry *inquiry) {
    const struct note *note = inquiry->note;
    double cores = note->figures[CORES_SHARED], hosts = note->figures[CORES_FULL_HOSTS];
    struct finding *finding = add_finding(
        inquiry,
        "Ranks outnumber cores: %.0f ranks shared %s%.0f core%s of %s%s. Their wall "
        "and MPI times include waiting for a core.",
        note->figures[CORES_RANKS], hosts > 0 ? "the " : "", cores, plural(cores),
        text_of(inquiry->profile, note->subject),
        hosts > 1 ? listing_text(inquiry->texts, " (%.0f hosts are overfull)", hosts) : "");
    if (note->detail & SAMPLED_BY_TICK)
        finding->advice = "Samples can miss short spells of work between MPI calls, unless you "
                          "record with --rate 2000.";
}
