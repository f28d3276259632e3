// Ranks are late in turns: each in a phase of its own, or at different times in the same one.
#include "analysis/diagnose/diagnosis.h"
#include "names/python.h"

#include <string.h>

#define MOST 0.75
#define NOTABLE_TURNS 0.15 // of the wall time; the jitter of any machine makes some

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
    finding->advice =
        listing_text(inquiry->texts,
                     work ? "Rebalance the work of %s as the run goes on."
                          : "Even out the work between the calls in %s, step by step.",
                     name);
}

void find_moving_imbalance(struct inquiry *inquiry) {
    (inquiry->balance->lost_in_turns > 0 ? name_turns : infer_turns)(inquiry);
}
