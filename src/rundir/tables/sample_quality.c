// Says how far the samples can be trusted.
#include "base/quantity.h"
#include "base/text.h"
#include "layout/run.h"
#include "rundir/facts/run_facts.h"
#include "rundir/tables/samples.h"

#include <math.h>

// Smaller losses are normal. They show as rows, but do not merit a warning.
#define NOTABLE_BROKEN_SHARE 0.01
#define NOTABLE_UNSAMPLED_SHARE 0.05
#define NOTABLE_UNSAMPLED_NS 2e7
#define NOTABLE_UNSEEN_SHARE 0.01 // of the CPU time
#define NOTABLE_RATE_SHARE 0.75
#define SAMPLES_TO_JUDGE_RATE 50
#define IDLE_SHARE 0.25 // of the wall time, on a CPU

static struct quantity share(const struct sample_totals *totals, double ns) {
    return in_percent(ns > 0 ? ns / sampled_ns(totals) : 0);
}

static const char *sampler_words(const struct sample_totals *totals) {
    if (totals_used_clock(totals, ARENA_CLOCK_WALL))
        return "wall-clock timers";
    if (!totals_used_clock(totals, ARENA_CLOCK_PERF))
        return "CPU timers";
    return totals_used_clock(totals, ARENA_CLOCK_CPU) ? "perf_event and CPU timers"
                                                      : "perf_event task clock";
}

// The recording holds neither the kernel's tick nor the load, so this names each possible cause.
static const char *low_rate_causes(const struct sample_totals *totals) {
    if (!totals_used_clock(totals, ARENA_CLOCK_CPU))
        return "ticks are missed on a busy machine, and skipped where stacks are slow to walk";
    if (totals->rate <= RUN_DEFAULT_RATE)
        return "a thread is sampled only when the kernel's tick finds it running, which is less "
               "often on a busy machine";
    return "either the machine was busy and threads missed ticks, or the rate is above the "
           "kernel's tick and perf_event was not allowed";
}

static void describe_rate(struct profile *profile, const struct sample_totals *totals) {
    profile_set_counter(profile, COUNTER_RATE_ASKED, "Hz", totals->rate);
    double seconds = (totals->stack_ns + totals->overflow_ns) * 1e-9;
    if (totals->samples == 0 || seconds == 0)
        return;
    double achieved = totals->samples / seconds;
    profile_set_counter(profile, COUNTER_RATE_ACHIEVED, "Hz", achieved);
    if (seconds * totals->rate < SAMPLES_TO_JUDGE_RATE ||
        achieved >= NOTABLE_RATE_SHARE * totals->rate)
        return;
    profile_warn(profile,
                 "The sampler reached %.0f Hz of the %u Hz asked for: %s. Times are still right, "
                 "but rest on fewer samples.",
                 achieved, totals->rate, low_rate_causes(totals));
}

static void warn_of_stacks(struct profile *profile, const struct sample_totals *totals) {
    if (totals->truncated_ns > 0)
        profile_warn(profile,
                     "%s of the time is in stacks deeper than %d frames. Their innermost frames "
                     "hang under [truncated].",
                     share(totals, totals->truncated_ns).text, ARENA_MAX_DEPTH);
    if (totals->broken_ns > NOTABLE_BROKEN_SHARE * sampled_ns(totals))
        profile_warn(profile,
                     "%s of the time is in stacks that could not be followed to the start of their "
                     "thread. They hang under [broken stack], and their callers' totals lack them.",
                     share(totals, totals->broken_ns).text);
}

// A want of space gets this one warning, for samples and timers alike.
static void warn_of_room(struct profile *profile, const struct sample_totals *totals) {
    static const char no_space[] =
        "The recording ran out of room (a full disk, or a limit on files or memory), so new timers "
        "are left out or under [overflow]";
    // A snapshot that could not be replaced has had its warning, and shows nothing of this.
    if ((totals->flags & ARENA_STALE) && totals->overflow_ns == 0)
        return;
    if ((totals->flags & ARENA_NO_SPACE) && totals->overflow_ns > 0)
        profile_warn(profile, "%s, and %s of the sampled time is there, without a stack.", no_space,
                     share(totals, totals->overflow_ns).text);
    else if (totals->flags & ARENA_NO_SPACE)
        profile_warn(profile, "%s.", no_space);
    else if ((totals->flags & ARENA_FULL) || totals->overflow_ns > 0)
        profile_warn(profile,
                     "The recording ran out of room (too many distinct stacks), so %s of the time "
                     "is under [overflow], without a stack.",
                     share(totals, totals->overflow_ns).text);
}

// Returns the part of [unsampled] that this explains.
static double warn_of_unseen_threads(struct profile *profile, const struct sample_totals *totals) {
    double ns = totals->unseen_threads_ns;
    if (ns <= NOTABLE_UNSAMPLED_NS || ns <= NOTABLE_UNSEEN_SHARE * totals->cpu_ns)
        return 0;
    bool has_row = !totals_used_clock(totals, ARENA_CLOCK_WALL) && !(totals->flags & ARENA_PAUSED);
    profile_warn(profile,
                 "Threads that were started behind the sampler's back used %s of CPU time, which "
                 "is %s. Such threads come from clone, from libc's timers and asynchronous I/O, or "
                 "from a constructor under dlmopen.",
                 in_seconds(ns * 1e-9).text, has_row ? "under [unsampled]" : "not in the samples");
    return has_row ? ns : 0;
}

static void warn_of_unseen_time(struct profile *profile, const struct sample_totals *totals) {
    if (totals_used_clock(totals, ARENA_CLOCK_PERF))
        profile_warn(profile,
                     "This rate needs perf_event, which sees user time only. System time (%s) is "
                     "under [kernel], without a stack.",
                     share(totals, totals->system_ns).text);
    if (totals->threads_missed > 0 && totals->samples > 0)
        profile_warn(profile, "%s thread%s got no timer; that time is under [unsampled].",
                     in_count(totals->threads_missed).text, plural(totals->threads_missed));
    double unexplained_ns = totals->unsampled_ns - warn_of_unseen_threads(profile, totals);
    if (totals->samples > 0 && unexplained_ns > NOTABLE_UNSAMPLED_NS &&
        unexplained_ns > NOTABLE_UNSAMPLED_SHARE * sampled_ns(totals))
        profile_warn(profile,
                     "%s of the whole run's time is under [unsampled]: it was spent loading "
                     "programs, in very "
                     "short threads or processes, or where the sampler's signal could not reach.",
                     share(totals, totals->unsampled_ns).text);
    if (totals->threads_sharing > 1)
        profile_warn(profile, "%s threads past the first %d of a process are shown as one.",
                     in_count(totals->threads_sharing).text, ARENA_MAX_THREADS);
}

// Whether the ranks lived long enough for a sample, but spent too little of that on a CPU.
static bool only_waited(const struct profile *profile, const struct sample_totals *totals,
                        double longest_wait_ns) {
    double wall_ns = 0, cpu_ns = fmax(sampled_ns(totals), cpu_of_ranks(profile) * 1e9);
    double needed_ns = longest_wait_ns * (double)profile->ranks.count;
    for (size_t i = 0; i < profile->ranks.count; i++)
        wall_ns += fmax(profile->ranks.items[i].wall, 0) * 1e9;
    return !totals_used_clock(totals, ARENA_CLOCK_WALL) && cpu_ns <= needed_ns &&
           wall_ns > 2 * needed_ns && cpu_ns < IDLE_SHARE * wall_ns;
}

static void warn_of_no_samples(struct profile *profile, const struct sample_totals *totals) {
    // A snapshot from the start of a run that ended unsaved has had its warning.
    if (!profile->complete && (totals->flags & ARENA_SNAPSHOT) && totals->cpu_ns == 0)
        return;
    if (totals->flags & ARENA_WITHDRAWN)
        return;
    // A thread's first sample can take one period and one kernel tick.
    double longest_wait_ns = 1e9 / (totals->rate ? totals->rate : 1) + NOTABLE_UNSAMPLED_NS;
    if (totals->flags & ARENA_PAUSED)
        profile_warn(profile, "There are no samples: sampling was paused, and never ran for long.");
    else if (totals->threads_missed > 0)
        profile_warn(profile, "There are no samples: the kernel refused the sampler a timer, as "
                              "under a limit on pending signals (ulimit -i).");
    else if (only_waited(profile, totals, longest_wait_ns))
        profile_warn(profile, "There are no samples: the program used almost no CPU time. "
                              "`nestprof run --clock wall` shows where it waits.");
    else if (fmax(sampled_ns(totals), cpu_of_ranks(profile) * 1e9) <= longest_wait_ns)
        profile_warn(profile, "The run was too short for any sample at %u Hz.", totals->rate);
    else if (2 * fmax(sampled_ns(totals), totals->cpu_ns) < cpu_of_ranks(profile) * 1e9)
        profile_warn(profile, "There are no samples: most of the CPU time was spent outside the "
                              "programs that were recorded.");
    else
        profile_warn(
            profile,
            "There are no samples: each recorded thread was too short for one at %u Hz, or kept "
            "the sampler's signal away.",
            totals->rate);
}

static void warn_of_withdrawal(struct profile *profile) {
    profile->complete = false;
    profile_warn(profile, "Sampling and timers stopped where a process forbade what they need, by "
                          "seccomp or prctl, so the profile lacks the rest of that process.");
}

void samples_describe(struct profile *profile, const struct sample_totals *totals) {
    profile_set_fact(profile, FACT_SAMPLER, totals->clocks ? sampler_words(totals) : "none");
    warn_of_room(profile, totals);
    if (totals->flags & ARENA_WITHDRAWN)
        warn_of_withdrawal(profile);
    if (!totals->clocks)
        return;
    describe_rate(profile, totals);
    profile_set_counter(profile, COUNTER_RECOVERED, "count", totals->recovered);
    if (totals->samples == 0)
        warn_of_no_samples(profile, totals);
    else if (totals->flags & ARENA_PAUSED)
        profile_warn(profile, "Sampling was paused for part of the run, which the samples omit.");
    warn_of_stacks(profile, totals);
    warn_of_unseen_time(profile, totals);
}
