#include "analysis/parallel/balance.h"

#include "analysis/listings/timers.h"

#include <math.h>
#include <string.h>

// As shares of the wall time.
#define NOTABLE_IMBALANCE 0.02
#define NOTABLE_PHASE 0.03
#define NOTABLE_WAITING 0.08
#define NOTABLE_LOSS 0.05

#define SMALLEST_LOSS 0.05 // seconds

#define QUEUE_IN_LEAD 0.25  // of the recoverable time
#define QUEUE_IN_USEFUL 0.1 // of the late rank's useful time

#define SMALLEST_CAUSE 0.03 // of the recoverable time

static double thread_efficiency_of(const struct rank_times *times) {
    double working = 0, offered = 0;
    for (size_t i = 0; i < times->ranks.count; i++) {
        const struct rank_time *time = &times->ranks.items[i];
        offered += time->useful * time->threads;
        working += time->useful * time->threads * time->thread_efficiency;
    }
    return working / offered;
}

static void split_lead(struct balance *balance, const struct lead_thread *late) {
    const struct rank_times *times = &balance->times;
    double *lead = balance->lead, sum = 0;
    for (enum budget_part part = 0; part < PART_COUNT; part++) {
        for (size_t i = 0; i < times->ranks.count; i++)
            lead[part] += late->parts[part] - times->leads[i].parts[part];
        sum += lead[part] = fmax(lead[part], 0);
    }
    balance->lead_of_causes = (sum - lead[PART_CORE]) / (double)times->ranks.count;
    balance->late_without_core = late->parts[PART_CORE];
    // More work also waits longer for a core, and so does a thread that wakes more often.
    double work = late->parts[PART_COMPUTE] + late->parts[PART_SYSTEM];
    double drawn_out =
        work > 0 ? fmin(lead[PART_CORE], lead[PART_COMPUTE] * late->parts[PART_CORE] / work) : 0;
    lead[PART_CORE] -= drawn_out;
    lead[PART_COMPUTE] += drawn_out;
    static const enum budget_part waits[] = {PART_IO, PART_SLEEP, PART_LOCK};
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        double wakings = fmin(lead[PART_CORE], lead[waits[i]] * late->parts[PART_CORE] /
                                                   fmax(work + late->parts[waits[i]], 1e-9));
        lead[PART_CORE] -= wakings;
        lead[waits[i]] += wakings;
    }
    for (enum budget_part part = 0; sum > 0 && part < PART_COUNT; part++)
        lead[part] *= balance->recoverable / sum;
}

enum budget_part lateness_part(const struct balance *balance) {
    return largest_part(balance->lead);
}

bool lead_is_drawn_out(const struct balance *balance) {
    enum budget_part part = lateness_part(balance);
    return (part == PART_COMPUTE || part == PART_SYSTEM || part == PART_THREADS) &&
           balance->late_without_core >
               fmax(QUEUE_IN_LEAD * balance->recoverable, QUEUE_IN_USEFUL * balance->max_useful);
}

double explicable_lead(const struct balance *balance) {
    return balance->times.leads ? fmin(balance->lead_of_causes, balance->recoverable)
                                : balance->recoverable;
}

bool all_ranks_wait(const struct balance *balance) {
    return balance->wall - balance->max_useful > NOTABLE_WAITING * balance->wall;
}

// A rank that has lost its core holds up the others, and is later held up by them.
double shared_waiting(const struct balance *balance) {
    double waiting = balance->wall - balance->max_useful;
    return 2 * balance->without_core > waiting / 2 ? 0 : waiting;
}

double shared_lateness(const struct balance *balance) {
    return fmax(fmin(shared_waiting(balance), balance->lateness.late - balance->recoverable), 0);
}

bool waits_for_ranks(const struct balance *balance) {
    return balance->meetings.call && balance->meetings.most_transfer < shared_waiting(balance) / 4;
}

bool is_worth_curing(const struct balance *balance, double seconds) {
    return seconds > fmax(NOTABLE_LOSS * balance->wall, SMALLEST_LOSS);
}

double extra_work(const struct balance *balance) {
    double seconds = 0;
    for (size_t i = 0; i < balance->causes.list.count; i++) {
        const struct cause *cause = &balance->causes.list.items[i];
        if (cause->rank == balance->late_rank && cause->label.kind == ROW_FUNCTION)
            seconds += cause->excess;
    }
    seconds = fmin(seconds, balance->recoverable);
    double with_core = fmax(balance->wall - balance->without_core, 0);
    return seconds > NOTABLE_LOSS * with_core ? seconds : 0;
}

static void sum_up(struct balance *balance) {
    const struct rank_time *ranks = balance->times.ranks.items, *latest = ranks;
    size_t count = balance->times.ranks.count;
    balance->wall = balance->startup = balance->shutdown = NAN;
    for (size_t i = 0; i < count; i++) {
        balance->mean_useful += ranks[i].useful / (double)count;
        balance->wall = fmax(balance->wall, ranks[i].wall);
        balance->startup = fmax(balance->startup, ranks[i].startup);
        balance->shutdown = fmin(balance->shutdown, ranks[i].shutdown);
        latest = ranks[i].useful > latest->useful ? &ranks[i] : latest;
    }
    balance->max_useful = latest->useful;
    balance->mean_useful =
        balance->mean_useful > latest->useful ? latest->useful : balance->mean_useful;
    balance->recoverable = balance->max_useful - balance->mean_useful;
    balance->load_balance = balance->mean_useful / balance->max_useful;
    balance->communication_efficiency = balance->max_useful / balance->wall;
    balance->thread_efficiency = thread_efficiency_of(&balance->times);
    balance->parallel_efficiency = balance->load_balance * balance->communication_efficiency *
                                   fmin(balance->thread_efficiency, 1);
    const struct lead_thread *leads = balance->times.leads;
    for (size_t i = 0; leads && i < count; i++)
        balance->without_core = fmax(balance->without_core, leads[i].without_core);
    if (leads)
        split_lead(balance, &leads[latest - ranks]);
    balance->late_rank =
        balance->recoverable > NOTABLE_IMBALANCE * balance->wall ? (double)latest->rank : NAN;
}

static bool involves_two_ranks(const struct causes *causes) {
    for (size_t i = 1; i < causes->list.count; i++)
        if (causes->list.items[i].rank != causes->list.items[0].rank)
            return true;
    return false;
}

// Ranks may also differ without waiting, as when each has a task of its own, so the loss is
// bounded by the time for which even the busiest rank waits.
static bool find_turns(struct balance *balance, struct blame *blame) {
    double waiting = balance->wall - balance->max_useful, excess = 0;
    if (!blame || !all_ranks_wait(balance))
        return false;
    struct causes found = {0};
    // Causes hold no time in the run queue, so they are not measured against it.
    double least = NOTABLE_PHASE * fmax(balance->wall - balance->without_core, balance->wall / 10);
    blame_leaders(blame, least, &found);
    for (size_t i = 0; i < found.list.count; i++)
        excess += found.list.items[i].excess;
    double lost = fmin(excess - explicable_lead(balance), waiting);
    bool in_turns = involves_two_ranks(&found) && lost > least;
    for (size_t i = 0; in_turns && i < found.list.count; i++)
        VECTOR_PUSH(balance->causes.list, found.list.items[i]);
    if (in_turns)
        balance->lost_in_turns = fmax(balance->lost_in_turns, lost);
    VECTOR_FREE(found.list);
    return in_turns;
}

static void find_causes_in(struct balance *balance, const struct profile *profile,
                           struct selection selection, const struct lead_thread *leads) {
    struct blame *blame = blame_new(profile, selection, leads, &balance->texts);
    bool may_blame_one = blame && !isnan(balance->late_rank) && selection.grouping != BY_LINE;
    if (!find_turns(balance, blame) && may_blame_one)
        blame_rank(blame, (uint32_t)balance->late_rank, SMALLEST_CAUSE * balance->recoverable,
                   &balance->causes);
    blame_free(blame);
}

static void find_causes(struct balance *balance, const struct profile *profile,
                        struct selection selection) {
    const char *time =
        profile_metric_for(profile, MEANING_TIMER_TIME) == NO_ID ? NULL : METRIC_TIME;
    const char *metric = selection.metric ?: text_of(profile, profile->metrics.items[0].name);
    bool has_functions = !time || strcmp(metric, time) != 0;
    struct selection functions = selection, timers = selection;
    // A lead thread that waits for others does not show what they do.
    bool delegates = lateness_part(balance) == PART_THREADS || lateness_part(balance) == PART_CHILD;
    const struct lead_thread *leads = has_functions && !delegates ? balance->times.leads : NULL;
    uint32_t wall = profile_metric_for(profile, MEANING_WALL_TIME);
    functions.metric = leads ? text_of(profile, profile->metrics.items[wall].name) : metric;
    timers.metric = time;
    if (groups_runners(selection.grouping) || selection.grouping == BY_LINE)
        functions.grouping = BY_FUNCTION;
    timers.grouping = BY_TIMER;
    balance->by_function = has_functions && functions.grouping == BY_FUNCTION;
    if (has_functions)
        find_causes_in(balance, profile, functions, leads);
    if (time && has_timers(profile) && !(has_functions && selection.grouping == BY_TIMER) &&
        balance->times.unit == UNIT_SECONDS)
        find_causes_in(balance, profile, timers, NULL);
    // Phases that run the same function differ only in where it is called.
    functions.grouping = BY_LINE;
    if (has_functions && !balance->causes.list.count)
        find_causes_in(balance, profile, functions, leads);
}

bool balance_of(struct balance *balance, const struct profile *profile,
                const struct selection *selection, struct error *error) {
    *balance = (struct balance){0};
    if (!rank_times_of(&balance->times, profile, *selection, &balance->texts, error))
        return false;
    listing_name_selection(&balance->texts, selection, profile);
    rank_times_add_heaps(&balance->times, profile, selection);
    sum_up(balance);
    if (balance->times.not_time)
        balance->load_balance = balance->communication_efficiency = balance->parallel_efficiency =
            balance->recoverable = balance->late_rank = NAN;
    else if (balance->times.ranks.count > 1)
        find_causes(balance, profile, *selection);
    if (balance->times.leads && !balance->times.sampled && balance->times.ranks.count > 1 &&
        all_ranks_wait(balance)) {
        balance->meetings = meetings_of(profile, *selection, &balance->texts);
        if (!selection_splits_ranks(selection) &&
            balance->times.ranks.count == profile->ranks.count) {
            lateness_of(&balance->lateness, profile, selection);
            lateness_name_work(&balance->lateness, 1);
        }
    }
    return true;
}

void balance_free(struct balance *balance) {
    rank_times_free(&balance->times);
    VECTOR_FREE(balance->causes.list);
    lateness_free(&balance->lateness);
    VECTOR_FREE(balance->sentences);
    listing_free(&balance->texts);
}
