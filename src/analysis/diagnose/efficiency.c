// How well ranks work together, apart from any that are late.
#include "analysis/diagnose/diagnosis.h"

static bool may_be_late_in_turns(const struct balance *balance) {
    return !balance->lateness.known || shared_lateness(balance) > shared_waiting(balance) / 2;
}

void find_balance(struct inquiry *inquiry) {
    const struct rank_times *times = &inquiry->balance->times;
    bool level = isnan(inquiry->balance->late_rank) && !found_imbalance(inquiry);
    if (times->ranks.count < 2)
        add_finding(inquiry, "With one rank to look at, there is nothing to compare.");
    else if (times->not_time)
        add_finding(inquiry,
                    "The metric '%s' is not a time, so it tells neither balance nor efficiency.",
                    listing_short_name(inquiry->texts, times->not_time));
    else if (level && all_ranks_wait(inquiry->balance))
        add_finding(inquiry, "The ranks' totals are level, but all of them wait%s.",
                    may_be_late_in_turns(inquiry->balance) ? ", so they may be late in turns" : "");
    else if (level)
        add_finding(inquiry, "The ranks are balanced%s.", times->sampled ? " in sampled time" : "");
    if (times->sums_peaks)
        add_finding(inquiry, "A rank's total adds up its processes, each at its own peak. The "
                             "column 'heap' has the largest of them.");
}

void find_efficiency(struct inquiry *inquiry) {
    const struct balance *balance = inquiry->balance;
    if (balance->times.ranks.count < 2 || !isfinite(balance->parallel_efficiency))
        return;
    const char *basis = "";
    if (balance->times.sampled)
        basis = ", estimated from samples";
    else if (!isnan(balance->startup) && !isnan(balance->shutdown))
        basis = listing_text(inquiry->texts, ", over %s; start-up (%s) and shutdown (%s) are apart",
                             in_balance(balance, balance->wall).text,
                             in_seconds(balance->startup).text, in_seconds(balance->shutdown).text);
    const char *threads = balance->thread_efficiency < 1
                              ? listing_text(inquiry->texts, " x thread efficiency %s",
                                             in_percent(balance->thread_efficiency).text)
                              : "";
    add_finding(
        inquiry, "Load balance %s x communication efficiency %s%s = parallel efficiency %s%s.",
        in_percent(balance->load_balance).text, in_percent(balance->communication_efficiency).text,
        threads, in_percent(balance->parallel_efficiency).text, basis);
}
