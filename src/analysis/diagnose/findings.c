#include "analysis/diagnose/findings.h"

#include "analysis/diagnose/cures.h"
#include "analysis/diagnose/diagnoses.h"
#include "analysis/diagnose/memory_words.h"
#include "analysis/engine/arrange.h"
#include "analysis/listings/outline.h"
#include "analysis/listings/timers.h"
#include "analysis/listings/top.h"
#include "base/text.h"

enum {
    OUTLINE_ROWS = 7,
    OUTLINE_ROWS_BESIDE_VERDICT = 5,
    OUTLINE_ROWS_FOR_PYTHON = 3, // more, for the native code below its functions
};

static size_t outline_rows(const struct findings *findings) {
    size_t rows = findings->overview.ranks > 1 ? OUTLINE_ROWS_BESIDE_VERDICT : OUTLINE_ROWS;
    for (size_t i = 0; i < findings->hottest.rows.count; i++)
        if (findings->hottest.rows.items[i].label.is_python)
            return rows + OUTLINE_ROWS_FOR_PYTHON;
    return rows;
}

static bool goes_before(const struct finding *a, const struct finding *b) {
    int order = compare_falling(a->seconds, b->seconds);
    return order ? order < 0 : is_hot_spot(b);
}

// A place may belong to evidence that is about to be freed.
static struct label kept_place(struct findings *findings, const struct label *place) {
    return (struct label){.name = listing_copy(&findings->hottest, place->name),
                          .file = listing_copy(&findings->hottest, place->file),
                          .line = place->line,
                          .function = place->function,
                          .kind = place->kind};
}

static void add_remark(struct findings *findings, struct finding finding, const char *words) {
    finding.place = kept_place(findings, &finding.place);
    finding.text = words;
    finding.advice = NULL;
    VECTOR_PUSH(findings->remarks, finding);
}

static void add_diagnosis(struct findings *findings, struct finding finding) {
    finding.place = kept_place(findings, &finding.place);
    size_t at = findings->diagnoses.count;
    VECTOR_PUSH(findings->diagnoses, finding);
    struct finding *sorted = findings->diagnoses.items;
    for (; at > 0 && goes_before(&finding, &sorted[at - 1]); at--)
        sorted[at] = sorted[at - 1];
    sorted[at] = finding;
}

static void suggest_next(struct findings *findings, const struct inquiry *inquiry,
                         const struct query *query) {
    const struct finding *hot_spot = finding_of_kind(inquiry, "hot-spot");
    bool nameless = hot_spot && hot_spot->place.nameless;
    if (finding_of_kind(inquiry, "memory-kill") || finding_of_kind(inquiry, "memory-limit")) {
        findings->next_command = "memory";
    } else if (finding_of_kind(inquiry, "hang")) {
        findings->next_command = "stacks";
    } else if (findings->diagnoses.count && !is_hot_spot(findings->diagnoses.items)) {
        findings->next_command = view_of_evidence(findings->diagnoses.items);
    } else if (inquiry->timers) {
        findings->next_command = query->timed ? "timers" : "timers --functions";
    } else if (hot_spot && hot_spot->place.name && !nameless && query->table->shape != SHAPE_FLAT) {
        uint32_t function = hot_spot->place.function;
        bool in_python = function != NO_ID &&
                         is_python(query->profile, &query->profile->functions.items[function]);
        findings->next_command = in_python ? "lines" : "callers";
        findings->next_operand = hot_spot->place.name;
    } else if (nameless || query->table->shape != SHAPE_TREE) {
        findings->next_command = "top";
    } else if (hot_spot) {
        findings->next_command = "tree";
    }
}

// The next command keeps --from and --until, which the views without a time axis refuse.
static void keep_next_in_window(struct findings *findings) {
    static const char *const timeless[] = {"timers",   "threads", "io",  "memory",
                                           "messages", "stacks",  "info"};
    if ((findings->selection->from || findings->selection->until) &&
        text_starts_with_any(findings->next_command, timeless, COUNT_OF(timeless)))
        findings->next_command = findings->budgets.known ? "waits" : "top";
}

static void examine(struct findings *findings, const struct query *query,
                    const struct query *timers) {
    AUTO(balance_free) struct balance balance = {0};
    struct error error;
    struct inquiry inquiry = {.profile = findings->profile,
                              .selection = findings->selection,
                              .balance = &balance,
                              .overview = &findings->overview,
                              .budgets = findings->budgets.known ? &findings->budgets : NULL,
                              .memory = &findings->memory,
                              .query = query,
                              .hottest = &findings->hottest,
                              .timers = timers,
                              .texts = &findings->hottest};
    diagnose(&inquiry, OF_LIMITS);
    if (findings->overview.ranks > 1 && metric_tracks_time(query_metric(query)) &&
        balance_of(&balance, findings->profile, findings->selection, &error))
        diagnose(&inquiry, OF_BALANCE);
    AUTO(thread_use_free) struct thread_use threads = {0};
    if (inquiry.budgets && inquiry.budgets->run.threads > 1 &&
        thread_use_of(&threads, findings->profile, findings->selection, &error))
        inquiry.threads = &threads;
    diagnose(&inquiry, OF_RUN);
    size_t sentences = inquiry.found.count;
    diagnose(&inquiry, OF_QUALITY);
    const struct finding *own_cost = finding_of_kind(&inquiry, "timer-cost");
    const struct finding *kill = finding_of_kind(&inquiry, "memory-kill");
    for (size_t i = 0; i < inquiry.found.count; i++) {
        const struct finding *finding = &inquiry.found.items[i];
        const char *words = finding_in_words(&inquiry, finding);
        if (i >= sentences) {
            VECTOR_PUSH(findings->hottest.warnings, words);
            continue;
        }
        VECTOR_PUSH(findings->sentences, words);
        if (finding == finding_of_kind(&inquiry, "hang"))
            findings->standstill = words;
        if (is_diagnosis(finding))
            add_diagnosis(findings, *finding);
        else if (finding == own_cost)
            findings->own_cost = words;
        else if (finding == kill)
            findings->memory_kill = words;
        else
            add_remark(findings, *finding, words);
    }
    const struct finding *caveat = finding_of_kind(&inquiry, "whole-ranks");
    findings->caveat = caveat ? caveat->text : NULL;
    suggest_next(findings, &inquiry, query);
    keep_next_in_window(findings);
    VECTOR_FREE(inquiry.found);
}

static void measure_memory(struct findings *findings) {
    struct error ignored; // a selection may fit the samples and not the heap
    if (!memory_of(&findings->memory, findings->profile, findings->selection, &ignored))
        findings->memory.known = false;
    findings->peak_memory =
        peak_memory_in_words(&findings->memory.texts, findings->profile, &findings->overview);
    findings->memory_line = job_memory_line(&findings->memory.texts, findings->profile,
                                            &findings->overview, &findings->memory);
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
            VECTOR_PUSH(findings->hottest.warnings, profile->warnings.items[i]);
        measure_memory(findings);
        return true;
    }
    AUTO(query_close) struct query query;
    struct selection folded = *selection;
    folded.folding = FOLD_DETAILS;
    if (!query_open(&query, profile, &folded, error))
        return false;
    budgets_of(&findings->budgets, profile, selection);
    measure_memory(findings);
    list_hot_spots(&query, &findings->hottest);
    bool has_paths = query.table->shape == SHAPE_TREE;
    if (has_paths && (query.timed || !has_timers(profile)))
        list_outline(&query, outline_rows(findings), &findings->outline);
    struct selection by_timer = *selection;
    struct query timers;
    struct error ignored;
    by_timer.metric = METRIC_TIME;
    by_timer.grouping = BY_TIMER;
    bool timed =
        has_paths && has_timers(profile) && query_open(&timers, profile, &by_timer, &ignored);
    if (timed && !query.timed)
        list_outline(&timers, outline_rows(findings), &findings->timers);
    examine(findings, &query, timed ? &timers : NULL);
    if (timed)
        query_close(&timers);
    return true;
}

void findings_free(struct findings *findings) {
    listing_free(&findings->hottest);
    listing_free(&findings->outline);
    listing_free(&findings->timers);
    memory_free(&findings->memory);
    budgets_free(&findings->budgets);
    VECTOR_FREE(findings->diagnoses);
    VECTOR_FREE(findings->remarks);
    VECTOR_FREE(findings->sentences);
}
