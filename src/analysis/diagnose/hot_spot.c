// The function that works most by itself. It is a place to look only if it stands out.
#include "analysis/diagnose/diagnosis.h"
#include "analysis/engine/culprit.h"
#include "analysis/engine/groups.h"
#include "analysis/engine/measure.h"

#include <string.h>

#define NOTABLE_SHARE 0.15
#define MANY_FUNCTIONS 5 // to make half of the work

static bool is_work(const struct row *row) {
    return !row->waits && row->label.kind != ROW_OTHER && row->self > 0;
}

static size_t rows_for_half(const struct listing *hottest) {
    double work = 0, running = 0;
    size_t count = 0;
    for (size_t i = 0; i < hottest->rows.count; i++)
        work += is_work(&hottest->rows.items[i]) ? hottest->rows.items[i].self : 0;
    for (size_t i = 0; i < hottest->rows.count && running < work / 2; i++)
        if (is_work(&hottest->rows.items[i])) {
            running += hottest->rows.items[i].self;
            count++;
        }
    return count;
}

// The row's self, by the frame of the user's that it is in or below. The caller frees it.
static struct row *self_by_frame(const struct query *query, const struct label *hot) {
    AUTO(listing_free) struct listing texts = {0};
    AUTO(groups_free) struct groups groups;
    AUTO(plan_free) struct plan plan;
    AUTO_FREE struct culprit *culprits = culprits_of(query);
    groups_assign(&groups, query, false, &texts);
    plan_start(&plan, query);
    plan.row_count = query->profile->frames.count;
    for (size_t i = 1; i < query->table->nodes.count; i++) {
        uint32_t *group = &groups.of_node[i];
        if (*group == NO_ID)
            *group = groups.of_node[query->table->nodes.items[i].parent];
        const struct label *label = *group == NO_ID ? NULL : &groups.labels.items[*group];
        if (label && label->function == hot->function &&
            (hot->function != NO_ID || !strcmp(label->name, hot->name)))
            plan.self_row[i] = culprits[i].frame;
    }
    double whole;
    return measure_values(query, &plan, &whole);
}

// The user's function with most of the row's self, and its costliest line. Sets that function's
// share of the row.
static struct label place_of(struct inquiry *inquiry, const struct row *hot, double *share) {
    const struct query *query = inquiry->query;
    const struct profile *profile = query->profile;
    enum grouping grouping = query->selection->grouping;
    *share = 1;
    if (query->timed || query->table->shape != SHAPE_TREE || grouping != BY_FUNCTION)
        return hot->label;
    AUTO_FREE struct row *by_frame = self_by_frame(query, &hot->label);
    AUTO_FREE double *by_function = allocate(profile->functions.count, sizeof *by_function);
    const struct frame *frames = profile->frames.items;
    uint32_t best = NO_ID;
    for (size_t i = 0; i < profile->frames.count; i++)
        by_function[frames[i].function] += fmax(by_frame[i].self, 0);
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        double lead = best == NO_ID
                          ? 1
                          : by_function[frames[i].function] - by_function[frames[best].function];
        if (by_frame[i].self > 0 &&
            (lead > 0 || (lead == 0 && by_frame[i].self > by_frame[best].self)))
            best = i;
    }
    if (best == NO_ID || function_of(profile, best)->kind == KIND_NAMELESS)
        return hot->label;
    *share = by_function[frames[best].function] / hot->self;
    AUTO_FREE char *name = culprit_name(query, (struct culprit){best, NO_ID});
    return (struct label){.name = listing_text(inquiry->texts, "%s", name),
                          .file = frames[best].file ? text_of(profile, frames[best].file) : NULL,
                          .line = frames[best].line,
                          .function = frames[best].function};
}

static const char *caller_in_words(struct inquiry *inquiry, const struct row *hot,
                                   const struct label *place, double share) {
    if (place->function == hot->label.function)
        return hot->label.nameless ? "" : " by itself";
    return listing_text(inquiry->texts, ", %s %s",
                        share > 0.95  ? "below"
                        : share > 0.5 ? "mostly below"
                                      : "partly below",
                        listing_short_name(inquiry->texts, place->name));
}

void find_hot_spot(struct inquiry *inquiry) {
    const struct listing *hottest = inquiry->hottest;
    size_t half = rows_for_half(hottest);
    if (!half || !(hottest->total > 0) || found_imbalance(inquiry))
        return;
    const struct row *row = hottest->rows.items;
    while (!is_work(row))
        row++;
    double share = row->self / hottest->total, share_of_place;
    const char *part = hottest->selection ? "selected " : "";
    if (share < NOTABLE_SHARE && half >= MANY_FUNCTIONS) {
        add_finding(
            inquiry, "There is no single hot spot: it takes %zu functions to make half the %s%s.",
            half, part, hottest->meaning == MEANING_CPU_TIME ? "computing" : hottest->metric_words);
        return;
    }
    struct label place = place_of(inquiry, row, &share_of_place);
    const char *subject =
        row->label.nameless
            ? listing_text(inquiry->texts, "Code without symbols in %s", row->label.module)
            : listing_short_name(inquiry->texts, row->label.name);
    add_finding(inquiry, "%s takes %s of the %s%s%s.", subject, in_percent(share).text, part,
                hottest->metric_words, caller_in_words(inquiry, row, &place, share_of_place))
        ->place = place;
}
