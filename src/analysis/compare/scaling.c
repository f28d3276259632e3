#include "analysis/compare/scaling.h"

#include "analysis/compare/critical_path.h"
#include "analysis/compare/waits.h"
#include "analysis/engine/activities.h"
#include "analysis/engine/arrange.h"
#include "analysis/listings/overview.h"
#include "analysis/listings/timers.h"
#include "analysis/listings/top.h"
#include "analysis/parallel/balance.h"
#include "analysis/parallel/budget.h"
#include "base/quantity.h"

#include <math.h>

#define NOTABLE_PART 0.1 // of the loss

#define ADD(scaling, list, ...)                                                                    \
    VECTOR_PUSH((scaling)->list, listing_text(&(scaling)->listing, __VA_ARGS__))

static double label_number(const struct profile *profile, const char *key) {
    const char *text = profile_fact(profile, key);
    char *end;
    double value = text ? strtod(text, &end) : NAN;
    return text && !*end && value > 0 && isfinite(value) ? value : NAN;
}

// The budget also holds what comes before MPI_Init and after MPI_Finalize; `time` may not.
static void take_budget(struct scaled_run *run, const struct budget *budget, bool with_setup) {
    double setup = with_setup ? 0 : budget->activities[ACTIVITY_SETUP];
    for (enum budget_part part = 0; part < PART_COUNT; part++)
        run->lost[part] = budget->parts[part];
    run->lost[budget_part(ACTIVITY_SETUP)] -= setup;
    run->lost[PART_OTHER] += run->time - (budget->wall - setup);
}

// Until compare_runs, the parts of the loss hold the run's own parts of its time.
static struct scaled_run describe_run(const struct run *run) {
    const struct profile *profile = run->profile;
    struct selection everything = {0};
    struct scaled_run scaled = {.run = *run,
                                .ranks = (double)profile->ranks.count,
                                .size = label_number(profile, LABEL_PREFIX "size")};
    struct thread_work work = thread_work_of(profile);
    scaled.threads = label_number(profile, LABEL_PREFIX "threads");
    AUTO(budgets_free) struct budgets budgets;
    if (budgets_of(&budgets, profile, &everything) && isnan(scaled.threads))
        scaled.threads = budgets.run.threads;
    if (isnan(scaled.threads))
        scaled.threads = fmax(1, round((double)work.busy / scaled.ranks));
    scaled.time = overview_of(profile, &everything).wall;
    scaled.imbalance = scaled.communication = scaled.extra_work = NAN;
    struct balance balance;
    struct error error;
    if (has_mpi_calls(profile) && balance_of(&balance, profile, &everything, &error)) {
        scaled.time = balance.wall;
        double idle = balance.mean_useful * (1 - fmin(balance.thread_efficiency, 1));
        scaled.extra_work = balance.mean_useful - idle;
        scaled.imbalance = balance.recoverable + idle;
        scaled.communication = balance.wall - balance.max_useful;
        balance_free(&balance);
    } else if (scaled.ranks == 1 && budgets.known) {
        scaled.imbalance = budgets.run.parts[PART_THREADS];
        scaled.communication = budgets.run.parts[PART_LOCK] + budgets.run.parts[PART_MPI];
        scaled.extra_work = scaled.time - scaled.imbalance - scaled.communication;
    } else if (scaled.ranks == 1 && work.busy) {
        scaled.extra_work = work.sum / scaled.threads;
        scaled.imbalance = fmax(work.most - scaled.extra_work, 0);
        scaled.communication = scaled.time - scaled.extra_work - scaled.imbalance;
    }
    take_budget(&scaled, &budgets.run, !has_mpi_calls(profile));
    return scaled;
}

static int by_workers(const void *left, const void *right) {
    const struct scaled_run *a = left, *b = right;
    int order = compare_falling(b->workers, a->workers);
    order = order ? order : compare_falling(b->size, a->size);
    return order ? order : compare_falling(a->time, b->time);
}

// Threads count only where the ranks do not change, or the user states them, since a library may
// keep helpers busy in some runs.
static bool order_runs(struct scaling *scaling, struct error *error) {
    struct scaled_run *runs = scaling->runs.items;
    bool ranks_differ = false, threads_stated = true, sizes_differ = false;
    for (size_t i = 0; i < scaling->runs.count; i++) {
        if (!(runs[i].time > 0))
            return fail(error, "%s does not say how long the run took", runs[i].run.name);
        ranks_differ |= runs[i].ranks != runs[0].ranks;
        threads_stated &= !isnan(label_number(runs[i].run.profile, LABEL_PREFIX "threads"));
        sizes_differ |= runs[i].size < runs[0].size || runs[i].size > runs[0].size;
    }
    for (size_t i = 0; i < scaling->runs.count; i++)
        runs[i].workers = runs[i].ranks * (threads_stated || !ranks_differ ? runs[i].threads : 1);
    qsort(runs, scaling->runs.count, sizeof *runs, by_workers);
    if (sizes_differ && !scaling->weak)
        ADD(scaling, listing.warnings,
            "The runs have different sizes, so only their throughput compares; --weak suits a size "
            "that grows with the ranks.");
    return sizes_differ || runs[0].workers != runs[scaling->runs.count - 1].workers ||
           fail(error, "every run has the same number of ranks and busy threads. Record with "
                       "--label threads=N if that is wrong, or compare them with `nestprof diff`");
}

// The time that the run would take, as a share of the first run's. Unknown for another problem.
static double ideal_share(const struct scaling *scaling, const struct scaled_run *run) {
    const struct scaled_run *base = scaling->runs.items;
    if (scaling->weak)
        return 1;
    return islessgreater(run->size, base->size) ? NAN : base->workers / run->workers;
}

// Of a rank's heap, likewise. Its threads share one problem, so more of them need no more.
static double ideal_heap_share(const struct scaling *scaling, const struct scaled_run *run) {
    const struct scaled_run *base = scaling->runs.items;
    return ideal_share(scaling, run) * (run->workers / run->ranks) / (base->workers / base->ranks);
}

static void compare_runs(struct scaling *scaling) {
    const struct scaled_run base = scaling->runs.items[0];
    for (size_t i = 0; i < scaling->runs.count; i++) {
        struct scaled_run *run = &scaling->runs.items[i];
        double share = ideal_share(scaling, run), growth = run->workers / base.workers;
        run->efficiency = base.time * share / run->time;
        run->speedup = run->efficiency * growth;
        // Karp and Flatt's for a fixed problem, Gustafson's for a growing one.
        run->serial_fraction = growth == 1     ? NAN
                               : scaling->weak ? (growth - run->speedup) / (growth - 1)
                                               : (1 / run->speedup - 1 / growth) / (1 - 1 / growth);
        run->imbalance -= base.imbalance * share;
        run->communication -= base.communication * share;
        run->extra_work -= base.extra_work * share;
        for (enum budget_part part = 0; part < PART_COUNT; part++)
            run->lost[part] -= base.lost[part] * share;
        run->throughput = run->size / run->time;
    }
}

static void add_heap(struct scaling *scaling, size_t index, struct query *query) {
    AUTO(listing_free) struct listing listing = {0};
    list_top(query, &listing);
    for (size_t i = 0; i < listing.rows.count; i++) {
        const struct row *row = &listing.rows.items[i];
        if (!(row->self > 0))
            continue;
        uint32_t entry =
            alignment_entry(&scaling->times, NO_ID, &row->label, query->selection->full_names);
        alignment_values(&scaling->times, entry)[index] += row->self;
    }
    scaling->runs.items[index].heap = listing.total;
    scaling->listing.meaning = listing.meaning;
    scaling->listing.metric_words = listing.metric_words;
    scaling->listing.unit = UNIT_BYTES;
    scaling->listing.unit_name = unit_names[UNIT_BYTES];
}

static bool add_times(struct scaling *scaling, size_t index, struct selection selection,
                      struct error *error) {
    const struct scaled_run *run = &scaling->runs.items[index];
    const struct profile *profile = run->run.profile;
    struct query query;
    if (!query_open(&query, profile, &selection, error))
        return fail_in(error, "%s", run->run.name);
    bool in_seconds = query_metric(&query)->unit == UNIT_SECONDS;
    bool of_heap = is_of_heap(query_metric(&query)->meaning);
    if (of_heap && selection.statistic == STAT_SUM) {
        query_close(&query);
        return fail(error, "the ideal is that of one rank's heap, so leave --stat sum out");
    }
    if (of_heap) {
        selection.folding = FOLD_INTERNALS; // which the query sees, since it borrows this
        add_heap(scaling, index, &query);
    }
    struct critical_times added = {0};
    double useful = has_mpi_calls(profile) ? run->time - run->communication : NAN;
    if (in_seconds)
        added = add_critical_times(&query, &scaling->times, index, useful);
    if (query_metric(&query)->meaning == MEANING_CPU_TIME && selection.grouping == BY_FUNCTION)
        add_waits(profile, &selection, OWN_WAITS, true, STAT_MAX, &scaling->times, index);
    if (added.overlap && index == 0)
        ADD(scaling, listing.warnings,
            "These logs have no self times, so the rows overlap, and one loss may show under "
            "several names.");
    if (has_mpi_calls(profile) && !selection.under.count && !of_heap) {
        struct label label = label_of_remainder("[communication]");
        uint32_t entry = alignment_entry(&scaling->times, NO_ID, &label, true);
        alignment_values(&scaling->times, entry)[index] =
            fmax(run->communication - added.charged_waiting, 0);
    }
    query_close(&query);
    for (size_t i = 0; i < profile->warnings.count; i++)
        ADD(scaling, listing.warnings, "%s: %s", run->run.name, profile->warnings.items[i]);
    return in_seconds || of_heap ||
           fail(error, "scaling is of times, and the metric '%s' is not in seconds",
                selection.metric);
}

static bool measure_runs(struct scaling *scaling, struct selection selection, struct error *error) {
    size_t count = scaling->runs.count;
    AUTO_FREE struct run *runs = allocate(count, sizeof *runs);
    AUTO_FREE const char **metrics = allocate(count, sizeof *metrics);
    bool all_timed = true;
    for (size_t i = 0; i < count; i++) {
        runs[i] = scaling->runs.items[i].run;
        all_timed &= has_timers(runs[i].profile);
    }
    selection.fold_nameless = true;
    bool valid = find_common_metric(runs, count,
                                    selection.metric
                                        ?: all_timed ? METRIC_TIME
                                                     : NULL,
                                    metrics, error);
    scaling->listing.metric = metrics[0];
    for (size_t i = 0; valid && i < count; i++) {
        selection.metric = metrics[i];
        valid = add_times(scaling, i, selection, error);
    }
    return valid;
}

static int by_falling_loss(const struct row *a, const struct row *b, const void *context) {
    (void)context;
    return compare_falling(a->self, b->self);
}

static bool rank_losses(struct scaling *scaling, struct error *error) {
    size_t last = scaling->runs.count - 1;
    const struct scaled_run *run = &scaling->runs.items[last];
    bool of_heap = is_of_heap(scaling->listing.meaning);
    double share = of_heap ? ideal_heap_share(scaling, run) : ideal_share(scaling, run);
    if (isnan(share))
        return true;
    struct loose_rows loose = {0};
    bool shared = false, named = false;
    for (uint32_t i = 0; i < scaling->times.entries.count; i++) {
        const double *times = alignment_values(&scaling->times, i);
        struct row row = row_unknown(scaling->times.entries.items[i].label);
        row.position = i;
        row.total = times[last];
        row.self = times[last] - times[0] * share;
        named |= row.label.kind != ROW_OTHER && times[0] > 0;
        shared |= row.label.kind != ROW_OTHER && times[0] > 0 && times[last] > 0;
        loose_rows_add(&loose, NO_ID, row);
    }
    scaling->listing.total = of_heap ? run->heap : run->time;
    arrange_rows(&scaling->listing, &loose, by_falling_loss, NULL);
    return shared || !named ||
           fail(error, "the profiles have nothing in common: no function or timer of the smallest "
                       "run is in the largest");
}

static void word_budget(struct scaling *scaling, const struct scaled_run *run, double lost) {
    AUTO(buffer_free) struct buffer text = {0};
    bool told[PART_COUNT] = {0};
    for (;;) {
        enum budget_part next = PART_COUNT;
        for (enum budget_part part = 0; part < PART_COUNT; part++)
            if (!told[part] && run->lost[part] > NOTABLE_PART * lost &&
                (next == PART_COUNT || run->lost[part] > run->lost[next]))
                next = part;
        if (next == PART_COUNT)
            break;
        told[next] = true;
        buffer_printf(&text, "%s%s %s", text.size ? ", " : "", budget_part_words(next),
                      in_seconds(run->lost[next]).text);
    }
    if (text.size)
        ADD(scaling, sentences, "The loss is in: %s.", text.data);
}

static void word_heap(struct scaling *scaling) {
    const struct scaled_run *base = scaling->runs.items, *last = base + scaling->runs.count - 1;
    double ideal = base->heap * ideal_heap_share(scaling, last);
    ADD(scaling, sentences, "From %.0f to %.0f %s, a rank's %s goes from %s to %s.", base->workers,
        last->workers, last->workers == last->ranks ? "ranks" : "threads",
        scaling->listing.metric_words, in_bytes(base->heap).text, in_bytes(last->heap).text);
    const struct row *first = scaling->listing.rows.items;
    if (last->heap > ideal && scaling->listing.rows.count)
        ADD(scaling, sentences, "The ideal is %s. The first cause is %s, with %s too much.",
            in_bytes(ideal).text, listing_short_name(&scaling->listing, first->label.name),
            in_bytes(first->self).text);
}

static void word_scaling(struct scaling *scaling) {
    const struct scaled_run *base = scaling->runs.items, *last = base + scaling->runs.count - 1;
    double lost = last->time - base->time * ideal_share(scaling, last);
    if (isnan(lost)) {
        ADD(scaling, sentences,
            "From size %s to size %s the throughput goes from %s to %s a second.",
            in_count(base->size).text, in_count(last->size).text, in_count(base->throughput).text,
            in_count(last->throughput).text);
        return;
    }
    ADD(scaling, sentences,
        "From %.0f to %.0f %s the %sspeed-up is %.2f, an efficiency of %s: %s %s ideal.",
        base->workers, last->workers, last->workers == last->ranks ? "ranks" : "threads",
        scaling->weak ? "scaled " : "", last->speedup, in_percent(last->efficiency).text,
        in_seconds(fabs(lost)).text, lost >= 0 ? "lost against" : "better than");
    if (lost > 0)
        word_budget(scaling, last, lost);
    const struct row *first = scaling->listing.rows.items;
    if (lost <= 0 || !scaling->listing.rows.count || !(first->self > 0))
        return;
    double explained = 0;
    for (size_t i = 0; i < scaling->listing.rows.count; i++)
        explained += fmax(first[i].self, 0);
    const char *name = listing_short_name(&scaling->listing, first->label.name);
    if (explained < lost / 2)
        ADD(scaling, sentences,
            "Most of that is in none of these rows. Of them, %s loses most: %s.", name,
            in_seconds(first->self).text);
    else
        ADD(scaling, sentences, "The first cause is %s, which loses %s.", name,
            in_seconds(first->self).text);
}

bool scaling_of(struct scaling *scaling, const struct run *runs, size_t count,
                const struct selection *selection, bool weak, struct error *error) {
    *scaling = (struct scaling){
        .weak = weak,
        .times = {.width = count},
        .listing = {.unit = UNIT_SECONDS, .unit_name = unit_names[UNIT_SECONDS], .samples = NAN}};
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(scaling->runs, describe_run(&runs[i]));
    if (count < 2)
        error_set(error, "scaling takes at least two runs");
    if (count < 2 || !order_runs(scaling, error) || !measure_runs(scaling, *selection, error) ||
        !rank_losses(scaling, error)) {
        scaling_free(scaling);
        return false;
    }
    compare_runs(scaling);
    (is_of_heap(scaling->listing.meaning) ? word_heap : word_scaling)(scaling);
    listing_name_selection(&scaling->listing, selection, NULL);
    if (scaling->listing.selection)
        ADD(scaling, sentences,
            "The selection applies to the causes; the runs' figures are whole.");
    return true;
}

void scaling_free(struct scaling *scaling) {
    VECTOR_FREE(scaling->runs);
    VECTOR_FREE(scaling->sentences);
    listing_free(&scaling->listing);
    alignment_free(&scaling->times);
}
