// How well ranks work together, apart from any that are late.
#include "analysis/diagnose/diagnosis.h"

#define LOW_COMMUNICATION_EFFICIENCY 0.8
#define NOTABLE_QUEUE 0.02 // of the wall time
#define BUSY_NETWORK 1e8   // bytes for each second in MPI
#define EMPTY_CALL 1e-6    // seconds: too short to move much data
#define ONE_AT_A_TIME 1.15 // ranks at work, on average
#define SHORT_CALL 1e-4    // seconds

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
        add_finding(inquiry,
                    "The ranks' totals are level, but all of them wait, so they may be late "
                    "in turns.");
    else if (level)
        add_finding(inquiry, "The ranks are balanced%s.", times->sampled ? " in sampled time" : "");
    if (times->sums_peaks)
        add_finding(inquiry, "A rank's total adds up its processes, each at its own peak. The "
                             "column 'heap' has the largest of them.");
}

static const char *advice_on_messages(const struct balance *balance) {
    const struct meetings *meetings = &balance->meetings;
    if (waits_for_ranks(balance))
        return "The messages are too few and small to explain that, so the ranks wait for each "
               "other: send earlier, or let them work at the same time.";
    if (meetings->bytes / meetings->in_all > BUSY_NETWORK &&
        meetings->seconds / meetings->calls > EMPTY_CALL)
        return "Send less data, or overlap its transfer with work.";
    if (meetings->seconds / meetings->calls < SHORT_CALL)
        return "The calls are many and short: combine them, or use fewer ranks.";
    return "That may be the network or ranks that are late in turns: see whether fewer ranks wait "
           "less.";
}

static bool ranks_work_in_turn(const struct balance *balance) {
    return waits_for_ranks(balance) && balance->mean_useful * (double)balance->times.ranks.count <
                                           ONE_AT_A_TIME * balance->wall;
}

static void name_meeting(struct inquiry *inquiry) {
    const struct balance *balance = inquiry->balance;
    const struct meetings *meetings = &balance->meetings;
    bool own_fault = is_worth_curing(balance, shared_waiting(balance)) &&
                     shared_waiting(balance) > (1 - LOW_COMMUNICATION_EFFICIENCY) * balance->wall;
    struct finding *finding = add_finding(
        inquiry,
        "Even the busiest rank spends %s of its time in MPI, most in %s in %s (%s call%s)%s.",
        in_percent(1 - balance->communication_efficiency).text, meetings->call,
        listing_short_name(inquiry->texts, meetings->caller), in_count(round(meetings->calls)).text,
        plural(round(meetings->calls)),
        !own_fault && balance->without_core > NOTABLE_QUEUE * balance->wall
            ? listing_text(inquiry->texts, ", but ranks also waited for a core, for up to %s",
                           in_seconds(balance->without_core).text)
            : "");
    if (!own_fault)
        return;
    finding->place = (struct label){.name = meetings->caller, .function = NO_ID};
    finding->seconds = shared_waiting(balance);
    finding->advice = advice_on_messages(balance);
    if (ranks_work_in_turn(balance)) {
        finding->kind = "serialised-ranks";
        finding->advice = "The ranks work one at a time: send earlier, or pass the work on in "
                          "smaller pieces so that they overlap.";
    }
}

void find_communication(struct inquiry *inquiry) {
    const struct balance *balance = inquiry->balance;
    if (balance->times.ranks.count < 2 || finding_of_kind(inquiry, "moving-imbalance") ||
        !(balance->communication_efficiency < LOW_COMMUNICATION_EFFICIENCY))
        return;
    if (balance->meetings.call)
        name_meeting(inquiry);
    else
        add_finding(inquiry,
                    "Even the busiest rank spends %s of its time in MPI: on communication, on "
                    "imbalance that moves from rank to rank, or on %s.",
                    in_percent(1 - balance->communication_efficiency).text,
                    balance->times.sampled && !balance->times.leads
                        ? "a rank that is late off the CPU"
                        : "both")
            ->seconds = balance_seconds(balance, shared_waiting(balance));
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
