// Ranks are late in turns: each in a phase of its own, or at different times in the same one.
#include "analysis/diagnose/lateness_words.h"
#include "names/python.h"

#include <string.h>

#define MOST 0.75
#define PARTICULAR 0.4 // of the last rank's time in a function is excess, where it is no jitter
#define UNEVEN 0.25    // of the work, by samples

static void name_turns(struct inquiry *inquiry) {
    const struct balance *balance = inquiry->balance;
    AUTO(buffer_free) struct buffer turns = {0};
    AUTO(id_map_free) struct id_map named = {0};
    for (size_t i = 0; i < balance->causes.list.count; i++) {
        const struct cause *cause = &balance->causes.list.items[i];
        uint32_t count = (uint32_t)named.count;
        if (id_map_intern(&named, cause->rank, count) == count)
            buffer_printf(&turns, "%s rank %u in %s", count ? "," : "", cause->rank,
                          cause_in_words(inquiry, cause, true));
    }
    bool level = isnan(balance->late_rank);
    struct finding *finding = add_finding(
        inquiry, "%s take turns being late in different phases, which loses about %s%s:%s.",
        level ? "The totals are level, but ranks" : "Ranks",
        in_balance(balance, balance->lost_in_turns).text, level ? "" : " more",
        buffer_text(&turns));
    if (balance->times.leads && !is_worth_curing(balance, balance->lost_in_turns))
        return;
    finding->place = balance->causes.list.items[0].label;
    finding->seconds = balance_seconds(balance, balance->lost_in_turns);
    finding->advice = balance->times.leads ? "Balance each phase by itself." : NULL;
}

static bool is_python_library(const struct label *label) {
    return label->is_python ? python_path_in_library(label->file) != NULL
                            : label->module && strstr(label->module, ".cpython-");
}

// A function that has most of the work must also have most of its differences.
static const struct label *main_work(const struct inquiry *inquiry) {
    const struct listing *hottest = inquiry->hottest;
    double work = 0;
    const struct row *first = NULL;
    for (size_t i = 0; hottest && i < hottest->rows.count; i++)
        if (hottest->rows.items[i].label.kind == ROW_FUNCTION) {
            first = first ?: &hottest->rows.items[i];
            work += hottest->rows.items[i].self;
        }
    bool has_most = first && first->self > fmax(MOST * work, inquiry->balance->mean_useful / 2);
    return has_most && !is_python_library(&first->label) ? &first->label : NULL;
}

static const char *advice_on_turns(struct inquiry *inquiry, bool is_the_work, const char *name) {
    return listing_text(inquiry->texts,
                        is_the_work ? "Rebalance the work of %s as the run goes on."
                                    : "Even out the work between the calls in %s, step by step.",
                        name);
}

// For a profile without a sample of its collectives, such as a sum of runs.
static void infer_turns(struct inquiry *inquiry) {
    const struct balance *balance = inquiry->balance;
    const struct meetings *meetings = &balance->meetings;
    double lost = shared_waiting(balance);
    if (!waits_for_ranks(balance) || meetings->in_collectives < MOST * meetings->in_all ||
        !is_worth_curing(balance, lost) || lost < NOTABLE_TURNS * balance->wall)
        return;
    const struct label *work = main_work(inquiry);
    const char *name = listing_short_name(inquiry->texts, work ? work->name : meetings->caller);
    struct finding *finding = add_finding(
        inquiry,
        "Ranks take turns being late: even the busiest waits for %s of its time, most in %s in %s, "
        "whose messages are too few and small to explain that.",
        in_percent(1 - balance->communication_efficiency).text, meetings->call,
        listing_short_name(inquiry->texts, meetings->caller));
    finding->place = work ? *work : (struct label){.name = meetings->caller, .function = NO_ID};
    finding->seconds = lost;
    finding->advice = advice_on_turns(inquiry, work != NULL, name);
}

// A rank that has lost its core is late too, so on a crowded machine only the samples count.
static double seen_in_turns(const struct balance *balance) {
    const struct lateness *lateness = &balance->lateness;
    if (shared_waiting(balance) > 0)
        return shared_lateness(balance);
    return lateness->work_in_turns > UNEVEN * lateness->work
               ? fmin(lateness->work_in_turns, balance->wall - balance->max_useful)
               : 0;
}

// A late rank whose lead is a small part of the loss has merely had more turns. Returns the
// seconds that this diagnosis takes over.
static double take_over_lead(struct inquiry *inquiry, double lost) {
    const struct balance *balance = inquiry->balance;
    if (balance->recoverable > lost / 2 || !shared_waiting(balance))
        return 0;
    const struct finding *late =
        finding_of_kind(inquiry, "late-rank") ?: finding_of_kind(inquiry, "balance");
    if (late) {
        size_t index = (size_t)(late - inquiry->found.items),
               after = --inquiry->found.count - index;
        memmove(inquiry->found.items + index, late + 1, after * sizeof *late);
    }
    return balance->recoverable;
}

static void tell_turns(struct inquiry *inquiry) {
    const struct balance *balance = inquiry->balance;
    const struct lateness *lateness = &balance->lateness;
    const struct cause *extra = &lateness->extra_work;
    double lost = seen_in_turns(balance);
    bool explains = extra->label.name && extra->excess > fmin(lost, lateness->in_meetings) / 2 &&
                    lateness->in_meetings > lateness->late / 4;
    bool no_jitter = explains && extra->excess > PARTICULAR * extra->total;
    if (!lateness->rows.count || !is_worth_curing(balance, lost) ||
        (!no_jitter && lost < NOTABLE_TURNS * balance->wall))
        return;
    lost += take_over_lead(inquiry, lost);
    const struct late_wait *wait = lateness->rows.items;
    const struct label *work = explains ? &extra->label : main_work(inquiry);
    const char *name = listing_short_name(inquiry->texts, work ? work->name : wait->name);
    struct finding *finding = add_finding(
        inquiry,
        "Ranks take turns being late%s: %s of the time goes to waiting for whichever is "
        "last, most in %s.",
        explains ? listing_text(inquiry->texts, ", with extra work in %s", name) : "",
        in_percent(lost / balance->wall).text, place_in_words(inquiry, wait));
    finding->place = work ? *work : place_of_wait(wait);
    finding->seconds = lost;
    finding->advice = advice_on_turns(inquiry, work != NULL, name);
}

void find_moving_imbalance(struct inquiry *inquiry) {
    const struct balance *balance = inquiry->balance;
    if (ranks_are_serialised(balance))
        return;
    // Phases are named best by their totals, unless these show only a part of the loss.
    if (balance->lost_in_turns > 0 && balance->lost_in_turns >= MOST * seen_in_turns(balance))
        name_turns(inquiry);
    else if (balance->lateness.known && balance->lateness.untold < balance->lateness.in_mpi / 2)
        tell_turns(inquiry);
    else
        infer_turns(inquiry);
}
