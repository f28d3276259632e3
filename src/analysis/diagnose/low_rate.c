// The sampler fell short of its rate.
#include "analysis/diagnose/diagnosis.h"

#define NOTABLE_RATE_SHARE 0.75
#define SAMPLES_TO_JUDGE_RATE 50
#define USUAL_TICK 250 // Hz

// The recording holds neither the kernel's tick nor the load, so this names each possible cause.
static const char *causes(const struct note *note) {
    if (!(note->detail & SAMPLED_BY_TICK))
        return "ticks are missed on a busy machine, and skipped where stacks are slow to walk";
    if (note->figures[SAMPLING_RATE] <= USUAL_TICK)
        return "a thread is sampled only when the kernel's tick finds it running, which is less "
               "often on a busy machine";
    return "either the machine was busy and threads missed ticks, or the rate is above the "
           "kernel's tick and perf_event was not allowed";
}

void find_low_rate(struct inquiry *inquiry) {
    const double *seen = inquiry->note->figures;
    double asked = seen[SAMPLING_RATE], seconds = seen[SAMPLING_TICKED_NS] * 1e-9;
    double achieved = seen[SAMPLING_SAMPLES] / seconds;
    if (seconds * asked >= SAMPLES_TO_JUDGE_RATE && achieved > 0 &&
        achieved < NOTABLE_RATE_SHARE * asked)
        add_finding(
            inquiry,
            "The sampler reached %.0f Hz of the %.0f Hz asked for: %s. Times are still right, "
            "but rest on fewer samples.",
            achieved, asked, causes(inquiry->note));
}
