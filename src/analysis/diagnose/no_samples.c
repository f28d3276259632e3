// Why a run, or a part of it, has no samples.
#include "analysis/diagnose/diagnosis.h"

#define IDLE_SHARE 0.25 // of the wall time, on a CPU

// Whether the ranks lived long enough for a sample, but spent too little of that on a CPU.
static bool only_waited(const struct note *note, double cpu_ns, double longest_wait_ns) {
    double needed_ns = longest_wait_ns * note->figures[SAMPLING_RANKS];
    double wall_ns = note->figures[SAMPLING_RANKS_WALL_NS];
    return !(note->detail & SAMPLED_BY_WALL) && cpu_ns <= needed_ns && wall_ns > 2 * needed_ns &&
           cpu_ns < IDLE_SHARE * wall_ns;
}

static void explain(struct inquiry *inquiry) {
    const double *seen = inquiry->note->figures;
    double rate = seen[SAMPLING_RATE], sampled_ns = seen[SAMPLING_ALL_NS];
    double cpu_ns = fmax(sampled_ns, seen[SAMPLING_RANKS_CPU_NS]);
    // A thread's first sample can take one period and one kernel tick.
    double longest_wait_ns = 1e9 / fmax(rate, 1) + NOTABLE_UNSAMPLED_NS;
    // The watcher's samples of waits may fill the view that this stands above.
    const char *none = inquiry->note->detail & SAMPLED_BY_WALL ? "There are no samples"
                                                               : "There are no samples of CPU time";
    if (inquiry->note->detail & SAMPLING_PAUSED)
        add_finding(inquiry, "%s: sampling was paused, and never ran for long.", none);
    else if (seen[SAMPLING_THREADS_MISSED] > 0)
        add_finding(inquiry,
                    "%s: the sampler got no timer, as under a limit on pending signals (ulimit "
                    "-i), or where record() finds SIGURG blocked.",
                    none);
    else if (only_waited(inquiry->note, cpu_ns, longest_wait_ns))
        add_finding(inquiry, "%s: the program used almost no CPU time.", none)->advice =
            profile_metric_for(inquiry->profile, MEANING_WALL_TIME) != NO_ID
                ? "`nestprof waits` shows where it waits."
                : "A new recording would show where it waits.";
    else if (cpu_ns <= longest_wait_ns)
        add_finding(inquiry, "The run was too short for any sample at %.0f Hz.", rate);
    else if (2 * fmax(sampled_ns, seen[SAMPLING_RECORDED_CPU_NS]) < seen[SAMPLING_RANKS_CPU_NS])
        add_finding(inquiry,
                    "%s: most of the CPU time was spent outside the programs that were recorded.",
                    none);
    else
        add_finding(inquiry,
                    "%s: each recorded thread was too short for one at %.0f Hz, or kept the "
                    "sampler's signal away.",
                    none, rate);
}

void find_no_samples(struct inquiry *inquiry) {
    bool any = inquiry->note->figures[SAMPLING_SAMPLES] > 0;
    if (any && (inquiry->note->detail & SAMPLING_PAUSED))
        add_finding(inquiry, "Sampling was paused for part of the run, which the samples omit.");
    // That has a warning of its own.
    bool ended_in_delay = profile_fact(inquiry->profile, FACT_DELAY) &&
                          !(inquiry->note->figures[SAMPLING_RANKS_WALL_NS] > 0);
    if (!any && !ended_in_delay && !(inquiry->note->detail & SAMPLING_CUT_OFF))
        explain(inquiry);
}
