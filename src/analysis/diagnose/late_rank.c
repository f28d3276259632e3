// One rank works more than the others, which wait for it.
#include "analysis/diagnose/diagnosis.h"

enum {
    CAUSES_NAMED = 2
};

#define ENOUGH_EXPLAINED 0.5 // of the lead

static const struct {
    const char *lateness, *advice;
    const char *kind; // of the diagnosis that claims these seconds, if it finds them
} reasons[PART_COUNT] = {
    [PART_IO] = {" for I/O", "Share the I/O among the ranks, or do less of it.", "io"},
    [PART_SLEEP] = {" because it sleeps", "Shorten the sleep, or remove it.", "sleep"},
    [PART_LOCK] = {" because it waits for a lock", "Hold the lock for less time.", "lock"},
    [PART_CHILD] = {" because it waits for a child process", "Let the child run in the background.",
                    NULL},
    [PART_GPU] = {" because it waits for the GPU", "Share the GPU's work evenly among the ranks.",
                  NULL},
    [PART_CORE] = {" because it waits for a core", "Give each rank a core of its own.",
                   "shared-core"},
    [PART_OTHER] = {" off the CPU, for a reason that was not seen", NULL, NULL},
};

const char *cause_in_words(struct inquiry *inquiry, const struct cause *cause, bool says_timer) {
    return listing_text(inquiry->texts, "%s%s (+%s)",
                        says_timer && cause->label.kind != ROW_FUNCTION ? "the timer " : "",
                        listing_short_name(inquiry->texts, cause->label.name),
                        in_balance(inquiry->balance, cause->excess).text);
}

static const char *why_no_cause(const struct balance *balance) {
    const struct rank_time *late = balance->times.ranks.items;
    while (late->rank != balance->late_rank)
        late++;
    if (reasons[lateness_part(balance)].lateness)
        return "";
    if (!balance->times.leads && balance->times.unit == UNIT_SECONDS &&
        late->wall - late->cpu > balance->recoverable / 2)
        return " It is off the CPU for much of that time: asleep, or waiting for files or a core.";
    return " No function stands out, for want of samples or because the extra time is spread thin.";
}

// Returns the first, or NULL if it is no place to look.
static const struct cause *name_causes(struct inquiry *inquiry, struct buffer *text) {
    const struct balance *balance = inquiry->balance;
    AUTO(buffer_free) struct buffer names = {0};
    const struct cause *first = NULL;
    size_t functions = 0, timers = 0;
    double by_functions = 0, by_timers = 0;
    for (size_t i = 0; i < balance->causes.list.count; i++) {
        const struct cause *cause = &balance->causes.list.items[i];
        bool is_function = cause->label.kind == ROW_FUNCTION;
        if (cause->rank != balance->late_rank || (is_function ? functions == CAUSES_NAMED : timers))
            continue;
        buffer_add_text(&names, !first ? "" : is_function ? ", then " : "; by timer, in ");
        buffer_add_text(&names, cause_in_words(inquiry, cause, !functions));
        first = first ?: cause;
        functions += is_function;
        timers += !is_function;
        *(is_function ? &by_functions : &by_timers) += cause->excess;
    }
    double explained =
        fmax(by_functions / explicable_lead(balance), by_timers / balance->recoverable);
    if (!first)
        buffer_add_text(text, why_no_cause(balance));
    else if (explained < ENOUGH_EXPLAINED)
        buffer_printf(text, " Only %s of the extra time is in %s.", in_percent(explained).text,
                      names.data);
    else
        buffer_printf(text, " The extra time is in %s.", names.data);
    bool holds_the_wait =
        first && first->part == lateness_part(balance) && reasons[first->part].lateness;
    return explained >= ENOUGH_EXPLAINED || holds_the_wait ? first : NULL;
}

static const char *advice_for(struct inquiry *inquiry, const struct cause *cause) {
    enum budget_part part = lateness_part(inquiry->balance);
    if (reasons[part].lateness || !inquiry->balance->times.leads)
        return reasons[part].advice;
    if (!cause)
        return "Give that rank a smaller share of the problem.";
    const char *name = listing_short_name(inquiry->texts, cause->label.name);
    bool alone = cause->total > 0.95 * cause->mean * (double)inquiry->balance->times.ranks.count;
    return listing_text(inquiry->texts,
                        alone ? "It does nearly all the work of %s: share that among the ranks."
                              : "Divide the work of %s evenly among the ranks.",
                        name);
}

// The late rank's `n`th function, from 0, or NULL.
static const struct cause *late_function(const struct balance *balance, size_t n) {
    for (size_t i = 0; i < balance->causes.list.count; i++) {
        const struct cause *cause = &balance->causes.list.items[i];
        if (cause->rank == balance->late_rank && cause->label.kind == ROW_FUNCTION && !n--)
            return cause;
    }
    return NULL;
}

// How long a rank waits for a core is the machine's doing, so only its extra work is claimed.
static void tell_drawn_out_lead(struct inquiry *inquiry) {
    const struct balance *balance = inquiry->balance;
    double seconds = extra_work(balance);
    const struct cause *first = late_function(balance, 0), *second = late_function(balance, 1);
    AUTO(buffer_free) struct buffer rest = {0};
    if (seconds > 0)
        buffer_printf(&rest, "Its extra work is in %s%s%s.", cause_in_words(inquiry, first, false),
                      second ? ", then " : "",
                      second ? cause_in_words(inquiry, second, false) : "");
    else
        buffer_printf(&rest, "%sJudge the balance by a run with free cores.",
                      balance->by_function ? "No function shows notably more work on it. " : "");
    struct finding *finding = add_finding(
        inquiry,
        "Rank %.0f is late: it is outside MPI for %s, against a mean of %s, but waits for a core "
        "for %s of that. %s",
        balance->late_rank, in_seconds(balance->max_useful).text,
        in_seconds(balance->mean_useful).text,
        in_seconds(fmin(balance->late_without_core, balance->max_useful)).text, buffer_text(&rest));
    if (!(seconds > 0)) {
        finding->kind = "balance";
        return;
    }
    finding->place = first->label;
    finding->rank = balance->late_rank;
    finding->seconds = seconds;
    finding->advice = advice_for(inquiry, first);
    if (inquiry->overview)
        settle_late_rank(inquiry);
}

void find_late_rank(struct inquiry *inquiry) {
    const struct balance *balance = inquiry->balance;
    if (isnan(balance->late_rank))
        return;
    if (lead_is_drawn_out(balance)) {
        tell_drawn_out_lead(inquiry);
        return;
    }
    AUTO(buffer_free) struct buffer rest = {0};
    // The report puts the seconds in front.
    if (!inquiry->overview || balance->times.unit != UNIT_SECONDS)
        buffer_printf(&rest, " Perfect balance would recover %s (%s).",
                      in_balance(balance, balance->recoverable).text,
                      in_percent(balance->recoverable / balance->wall).text);
    const struct cause *cause = name_causes(inquiry, &rest);
    const char *lateness = reasons[lateness_part(balance)].lateness;
    struct finding *finding =
        add_finding(inquiry, "Rank %.0f is late%s: it %s for %s, against a mean of %s.%s",
                    balance->late_rank, lateness ?: "", lateness ? "is outside MPI" : "works",
                    in_balance(balance, balance->max_useful).text,
                    in_balance(balance, balance->mean_useful).text, buffer_text(&rest));
    finding->place = cause ? cause->label : (struct label){0};
    finding->rank = balance->late_rank;
    finding->seconds = balance_seconds(balance, balance->recoverable);
    finding->advice = advice_for(inquiry, cause);
    if (inquiry->overview)
        settle_late_rank(inquiry);
}

void settle_late_rank(struct inquiry *inquiry) {
    const struct finding *found = finding_of_kind(inquiry, "late-rank");
    const struct balance *balance = inquiry->balance;
    if (!found || !balance->times.leads)
        return;
    struct finding *late = &inquiry->found.items[found - inquiry->found.items];
    bool claimed = false;
    late->seconds = balance->recoverable;
    for (enum budget_part part = 0; part < PART_COUNT; part++) {
        // A busy machine is no fault of the program's.
        if (part != PART_CORE &&
            !(reasons[part].kind && finding_of_kind(inquiry, reasons[part].kind)))
            continue;
        late->seconds -= balance->lead[part];
        claimed |= part == lateness_part(balance);
    }
    bool worthwhile = is_worth_curing(balance, late->seconds);
    if (lead_is_drawn_out(balance))
        late->seconds = fmin(late->seconds, extra_work(balance));
    if (claimed || !worthwhile)
        *late =
            (struct finding){.kind = "balance", .rank = NAN, .seconds = NAN, .text = late->text};
}
