// Stacks that the sampler could not follow to their start.
#include "analysis/diagnose/diagnosis.h"

#define NOTABLE_BROKEN_SHARE 0.01 // less is normal, and only shows as a row

void find_cut_stacks(struct inquiry *inquiry) {
    const double *seen = inquiry->note->figures;
    if (seen[SAMPLING_TRUNCATED_NS] > 0)
        add_finding(inquiry,
                    "%s of the time is in stacks deeper than %.0f frames. Their innermost frames "
                    "hang under [truncated].",
                    sampled_share(inquiry->note, SAMPLING_TRUNCATED_NS).text,
                    seen[SAMPLING_MOST_FRAMES]);
    if (seen[SAMPLING_BROKEN_NS] > NOTABLE_BROKEN_SHARE * seen[SAMPLING_ALL_NS])
        add_finding(inquiry,
                    "%s of the time is in stacks that could not be followed to the start of their "
                    "thread. They hang under [broken stack], and their callers' totals lack them.",
                    sampled_share(inquiry->note, SAMPLING_BROKEN_NS).text);
}
