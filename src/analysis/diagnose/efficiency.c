// How well ranks work together, apart from any that are late.
#include "analysis/diagnose/diagnosis.h"

#define LOW_COMMUNICATION_EFFICIENCY 0.8

void find_balance(struct inquiry *inquiry) {
    const struct rank_times *times = &inquiry->balance->times;
    if (times->ranks.count < 2)
        add_finding(inquiry, "With one rank to look at, there is nothing to compare.");
    else if (times->not_time)
        add_finding(inquiry,
                    "The metric '%s' is not a time, so it tells neither balance nor efficiency.",
                    listing_short_name(inquiry->texts, times->not_time));
    else if (!found_imbalance(inquiry))
        add_finding(inquiry, "The ranks are balanced%s.", times->sampled ? " in sampled time" : "");
}

void find_communication(struct inquiry *inquiry) {
    const struct balance *balance = inquiry->balance;
    if (balance->times.ranks.count > 1 && balance->lost_in_turns == 0 &&
        balance->communication_efficiency < LOW_COMMUNICATION_EFFICIENCY)
        add_finding(inquiry,
                    "Even the busiest rank spends %s of its time in MPI: on communication, on "
                    "imbalance that moves from rank to rank, or on %s.",
                    in_percent(1 - balance->communication_efficiency).text,
                    balance->times.sampled ? "a rank that is late off the CPU" : "both")
            ->seconds = balance_seconds(balance, balance->wall - balance->max_useful);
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
    add_finding(
        inquiry, "Load balance %s x communication efficiency %s = parallel efficiency %s%s.",
        in_percent(balance->load_balance).text, in_percent(balance->communication_efficiency).text,
        in_percent(balance->parallel_efficiency).text, basis);
}
