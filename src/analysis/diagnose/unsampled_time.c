// Time that has no stack, or no thread of its own.
#include "analysis/diagnose/diagnosis.h"

// Smaller losses are normal. They show as rows, but do not merit a warning.
#define NOTABLE_UNSAMPLED_SHARE 0.05
#define NOTABLE_UNSEEN_SHARE 0.01 // of the CPU time

// Returns the part of [unsampled] that this explains.
static double find_unseen_threads(struct inquiry *inquiry) {
    const double *seen = inquiry->note->figures;
    double ns = seen[SAMPLING_UNSEEN_THREADS_NS];
    if (ns <= NOTABLE_UNSAMPLED_NS || ns <= NOTABLE_UNSEEN_SHARE * seen[SAMPLING_RECORDED_CPU_NS])
        return 0;
    bool has_row = !(inquiry->note->detail & (SAMPLED_BY_WALL | SAMPLING_PAUSED));
    add_finding(inquiry,
                "Threads that were started behind the sampler's back used %s of CPU time, which "
                "is %s. Such threads come from clone, from libc's timers and asynchronous I/O, or "
                "from a constructor under dlmopen.",
                in_seconds(ns * 1e-9).text, has_row ? "under [unsampled]" : "not in the samples");
    return has_row ? ns : 0;
}

static void find_unwatched_waits(struct inquiry *inquiry) {
    const double *seen = inquiry->note->figures;
    if (seen[SAMPLING_UNWATCHED_NS] > NOTABLE_UNSAMPLED_SHARE * seen[SAMPLING_RANKS_WALL_NS] &&
        !profile_fact(inquiry->profile, FACT_WAITS))
        add_finding(
            inquiry,
            "Processes that no watcher could see were blocked for %s in all, which is under "
            "[blocked], without cause or place. For those, start each with `nestprof run`, "
            "inside any srun or mpirun; it must be dumpable, with kernel.yama.ptrace_scope "
            "at most 1.",
            in_seconds(seen[SAMPLING_UNWATCHED_NS] * 1e-9).text);
}

void find_unsampled_time(struct inquiry *inquiry) {
    find_unwatched_waits(inquiry);
    const double *seen = inquiry->note->figures;
    double missed = seen[SAMPLING_THREADS_MISSED], sharing = seen[SAMPLING_THREADS_SHARING];
    if (inquiry->note->detail & SAMPLED_BY_PERF)
        add_finding(inquiry,
                    "This rate needs perf_event, which sees user time only. System time (%s) is "
                    "under [kernel], without a stack.",
                    sampled_share(inquiry->note, SAMPLING_SYSTEM_NS).text);
    if (missed > 0 && seen[SAMPLING_SAMPLES] > 0)
        add_finding(inquiry, "%s thread%s got no timer; that time is under [unsampled].",
                    in_count(missed).text, plural(missed));
    double unexplained_ns = seen[SAMPLING_UNSAMPLED_NS] - find_unseen_threads(inquiry);
    if (seen[SAMPLING_SAMPLES] > 0 && unexplained_ns > NOTABLE_UNSAMPLED_NS &&
        unexplained_ns > NOTABLE_UNSAMPLED_SHARE * seen[SAMPLING_ALL_NS])
        add_finding(inquiry,
                    "%s of the whole run's time is under [unsampled]: it was spent loading "
                    "programs, in very short threads or processes, or where the sampler's signal "
                    "could not reach.",
                    sampled_share(inquiry->note, SAMPLING_UNSAMPLED_NS).text);
    if (sharing > 1)
        add_finding(inquiry, "%s threads past the first %.0f of a process are shown as one.",
                    in_count(sharing).text, seen[SAMPLING_MOST_THREADS]);
}
