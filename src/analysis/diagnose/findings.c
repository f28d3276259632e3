#include "analysis/diagnose/findings.h"

#include "analysis/diagnose/timer_cost.h"
#include "analysis/diagnose/trust.h"
#include "analysis/listings/outline.h"
#include "analysis/listings/timers.h"
#include "analysis/listings/top.h"
#include "analysis/parallel/balance.h"
#include "base/quantity.h"

#include <math.h>

enum {
    OUTLINE_ROWS = 7,
    OUTLINE_ROWS_BESIDE_VERDICT = 5
};

#define ADD_SENTENCE(findings, ...)                                                                \
    VECTOR_PUSH((findings)->sentences, listing_text(&(findings)->hottest, __VA_ARGS__))

static size_t outline_rows(const struct findings *findings) {
    return findings->overview.ranks > 1 ? OUTLINE_ROWS_BESIDE_VERDICT : OUTLINE_ROWS;
}

static void find_hot_spot(struct findings *findings) {
    const struct listing *hottest = &findings->hottest;
    if (!hottest->rows.count)
        return;
    const struct row *row = hottest->rows.items, *end = row + hottest->rows.count;
    while (row < end && (row->label.kind == ROW_OTHER || row->label.kind == ROW_MPI))
        row++;
    if (row == end || !(row->self > 0) || !(hottest->total > 0))
        return;
    size_t half = 0;
    while (half < hottest->rows.count && hottest->rows.items[half++].running < hottest->total / 2)
        ;
    double share = row->self / hottest->total;
    const char *name = listing_short_name(&findings->hottest, row->label.name);
    const char *metric = listing_text(&findings->hottest, "%s%s",
                                      hottest->selection ? "selected " : "", hottest->metric_words);
    if (share >= 0.15 || half < 5)
        ADD_SENTENCE(findings, "%s takes %s of the %s by itself.", name, in_percent(share).text,
                     metric);
    else
        ADD_SENTENCE(findings,
                     "There is no single hot spot: it takes %zu functions to make half the %s.",
                     half, metric);
    findings->next_command = share >= 0.15 ? "callers" : "tree";
    findings->next_operand = share >= 0.15 ? row->label.name : NULL;
}

static void find_waiting(struct findings *findings) {
    const struct overview *overview = &findings->overview;
    double busy = overview->cpu / (overview->wall * (double)overview->ranks);
    if (!overview->splits_ranks && busy < 0.5 && overview->wall > 0.5 &&
        findings->hottest.meaning == MEANING_CPU_TIME)
        ADD_SENTENCE(findings,
                     "The program was on a CPU for only %s of the run: the machine was busy, or it "
                     "slept or waited for files, which `nestprof run --clock wall` would show.",
                     in_percent(busy).text);
}

static void explain_wall_sum(struct findings *findings) {
    if (findings->hottest.meaning == MEANING_WALL_TIME &&
        findings->overview.threads > findings->overview.ranks)
        ADD_SENTENCE(findings, "The times below add up over threads and processes.");
}

static void explain_whole_ranks(struct findings *findings) {
    const struct overview *overview = &findings->overview;
    if (!overview->splits_ranks || (isnan(overview->wall) && isnan(overview->peak_memory)))
        return;
    findings->caveat = "Wall time and peak memory are those of whole ranks, not of the selection.";
    VECTOR_PUSH(findings->sentences, findings->caveat);
}

static void look_at_timers(struct findings *findings, struct selection selection, bool outlined) {
    struct query query;
    struct error error;
    selection.metric = METRIC_TIME;
    selection.grouping = BY_TIMER;
    if (!has_timers(findings->profile) ||
        !query_open(&query, findings->profile, &selection, &error))
        return;
    if (!outlined)
        list_outline(&query, outline_rows(findings), &findings->timers);
    char *cost = describe_timer_cost(&query, &findings->hottest);
    if (cost)
        ADD_SENTENCE(findings, "%s", cost);
    free(cost);
    findings->next_command = outlined ? "timers" : "timers --functions";
    findings->next_operand = NULL;
    query_close(&query);
}

static bool give_verdict(struct findings *findings, const struct selection *selection) {
    struct balance balance;
    struct error error;
    if (findings->overview.ranks < 2 || !balance_of(&balance, findings->profile, selection, &error))
        return false;
    for (size_t i = 0; i < balance.sentences.count; i++)
        ADD_SENTENCE(findings, "%s", balance.sentences.items[i]);
    bool troubled = !isnan(balance.late_rank) || balance.lost_in_turns > 0;
    balance_free(&balance);
    return troubled;
}

bool findings_of(const struct profile *profile, const struct selection *selection,
                 struct findings *findings, struct error *error) {
    *findings = (struct findings){.profile = profile,
                                  .selection = selection,
                                  .overview = overview_of(profile, selection),
                                  .next_command = "info"};
    if (!profile->metrics.count && !selection->metric) {
        findings->hottest.total = findings->hottest.samples = NAN;
        for (size_t i = 0; i < profile->warnings.count; i++)
            VECTOR_PUSH(findings->hottest.warnings, text_of(profile, profile->warnings.items[i]));
        return true;
    }
    struct query query;
    if (!query_open(&query, profile, selection, error))
        return false;
    list_hot_spots(&query, &findings->hottest);
    bool has_paths = query.table->shape == SHAPE_TREE;
    if (has_paths && (query.timed || !has_timers(profile)))
        list_outline(&query, outline_rows(findings), &findings->outline);
    bool unbalanced = metric_tracks_time(query_metric(&query)) && give_verdict(findings, selection);
    if (!unbalanced)
        find_hot_spot(findings);
    find_waiting(findings);
    explain_wall_sum(findings);
    explain_whole_ranks(findings);
    if (has_paths)
        look_at_timers(findings, *selection, query.timed);
    if (!has_paths && (query.table->shape == SHAPE_FLAT || !findings->next_operand)) {
        findings->next_command = "top";
        findings->next_operand = NULL;
    }
    if (unbalanced)
        findings->next_command = "ranks";
    warn_of_doubts(profile, &findings->overview, &findings->hottest);
    query_close(&query);
    return true;
}

void findings_free(struct findings *findings) {
    listing_free(&findings->hottest);
    listing_free(&findings->outline);
    listing_free(&findings->timers);
    VECTOR_FREE(findings->sentences);
}
