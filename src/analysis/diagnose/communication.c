// Even the busiest rank is in MPI for long, and not for late ranks.
#include "analysis/diagnose/lateness_words.h"

#define NOTABLE_SHARE 0.2  // of the wall time
#define NOTABLE_QUEUE 0.02 // of the wall time
#define BUSY_NETWORK 1e8   // bytes for each second in MPI
#define EMPTY_CALL 1e-6    // seconds: too short to move much data
#define SHORT_CALL 1e-4    // seconds
#define SMALL_MESSAGE 1024 // bytes: its latency outweighs its transfer

static bool sends_many_small(const struct meetings *meetings) {
    double between_peers = meetings->in_all - meetings->in_collectives;
    return between_peers > meetings->in_collectives && meetings->usual_size <= SMALL_MESSAGE &&
           between_peers < SHORT_CALL * meetings->sends;
}

static const char *advice_on_messages(const struct balance *balance) {
    const struct meetings *meetings = &balance->meetings;
    if (sends_many_small(meetings))
        return "Gather the small messages into fewer, larger ones.";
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

// A guess, for profiles that do not tell who waits for whom.
static bool ranks_work_in_turn(const struct balance *balance) {
    return !balance->lateness.known && waits_for_ranks(balance) && one_works_at_a_time(balance);
}

// What follows the first clause.
static const char *circumstances(struct inquiry *inquiry, bool own_fault) {
    const struct balance *balance = inquiry->balance;
    const struct meetings *meetings = &balance->meetings;
    if (!own_fault && balance->without_core > NOTABLE_QUEUE * balance->wall)
        return listing_text(inquiry->texts, ", but ranks also waited for a core, for up to %s",
                            in_seconds(balance->without_core).text);
    if (sends_many_small(meetings))
        return listing_text(inquiry->texts, ". A rank sends %s messages, nearly all of %s or less",
                            in_count(round(meetings->sends)).text,
                            in_bytes(meetings->usual_size).text);
    return "";
}

static void name_meeting(struct inquiry *inquiry) {
    const struct balance *balance = inquiry->balance;
    const struct meetings *meetings = &balance->meetings;
    double seconds = shared_waiting(balance) - shared_lateness(balance);
    bool own_fault = is_worth_curing(balance, seconds) && seconds > NOTABLE_SHARE * balance->wall;
    struct finding *finding = add_finding(
        inquiry,
        "Even the busiest rank spends %s of its time in MPI, most in %s in %s (%s call%s)%s.",
        in_percent(1 - balance->communication_efficiency).text, meetings->call,
        listing_short_name(inquiry->texts, meetings->caller), in_count(round(meetings->calls)).text,
        plural(round(meetings->calls)), circumstances(inquiry, own_fault));
    if (!own_fault)
        return;
    finding->place = (struct label){.name = meetings->caller, .function = NO_ID};
    finding->seconds = seconds;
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
        finding_of_kind(inquiry, "serialised-ranks") ||
        !(balance->communication_efficiency < 1 - NOTABLE_SHARE))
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
