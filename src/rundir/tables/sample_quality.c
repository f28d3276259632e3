// Notes how the run was sampled, and what the samples miss.
#include "base/quantity.h"
#include "rundir/facts/run_facts.h"
#include "rundir/tables/samples.h"

#include <math.h>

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

static uint32_t sampling_flags(const struct profile *profile, const struct sample_totals *totals) {
    // As a snapshot from the start of a run that ended unsaved.
    bool blank = !profile->complete && (totals->flags & ARENA_SNAPSHOT) && totals->cpu_ns == 0;
    return (totals_used_clock(totals, ARENA_CLOCK_CPU) ? SAMPLED_BY_TICK : 0) |
           (totals_used_clock(totals, ARENA_CLOCK_PERF) ? SAMPLED_BY_PERF : 0) |
           (totals_used_clock(totals, ARENA_CLOCK_WALL) ? SAMPLED_BY_WALL : 0) |
           (totals->flags & ARENA_PAUSED ? SAMPLING_PAUSED : 0) |
           (blank || (totals->flags & ARENA_WITHDRAWN) ? SAMPLING_CUT_OFF : 0);
}

static void note_sampling(struct profile *profile, const struct sample_totals *totals) {
    struct note note = {NOTE_SAMPLING, sampling_flags(profile, totals),
                        .figures = {
                            [SAMPLING_RATE] = totals->rate,
                            [SAMPLING_SAMPLES] = totals->samples,
                            [SAMPLING_TICKED_NS] = totals->stack_ns + totals->overflow_ns,
                            [SAMPLING_ALL_NS] = sampled_ns(totals),
                            [SAMPLING_BROKEN_NS] = totals->broken_ns,
                            [SAMPLING_TRUNCATED_NS] = totals->truncated_ns,
                            [SAMPLING_UNSAMPLED_NS] = totals->unsampled_ns,
                            [SAMPLING_SYSTEM_NS] = totals->system_ns,
                            [SAMPLING_UNSEEN_THREADS_NS] = totals->unseen_threads_ns,
                            [SAMPLING_RECORDED_CPU_NS] = totals->cpu_ns,
                            [SAMPLING_RANKS] = (double)profile->ranks.count,
                            [SAMPLING_RANKS_CPU_NS] = cpu_of_ranks(profile) * 1e9,
                            [SAMPLING_THREADS_MISSED] = totals->threads_missed,
                            [SAMPLING_THREADS_SHARING] = totals->threads_sharing,
                            [SAMPLING_MOST_THREADS] = ARENA_MAX_THREADS,
                            [SAMPLING_MOST_FRAMES] = ARENA_MAX_DEPTH,
                            [SAMPLING_UNWATCHED_NS] = totals->unwatched_ns,
                        }};
    for (size_t i = 0; i < profile->ranks.count; i++)
        note.figures[SAMPLING_RANKS_WALL_NS] += fmax(profile->ranks.items[i].wall, 0) * 1e9;
    profile_note(profile, note);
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
    double seconds = (totals->stack_ns + totals->overflow_ns) * 1e-9;
    profile_set_counter(profile, COUNTER_RATE_ASKED, "Hz", totals->rate);
    if (totals->samples > 0 && seconds > 0)
        profile_set_counter(profile, COUNTER_RATE_ACHIEVED, "Hz", totals->samples / seconds);
    profile_set_counter(profile, COUNTER_RECOVERED, "count", totals->recovered);
    note_sampling(profile, totals);
}
