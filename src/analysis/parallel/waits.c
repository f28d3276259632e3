#include "analysis/parallel/waits.h"

#include "analysis/engine/culprit.h"
#include "model/states.h"

#include <math.h>
#include <string.h>

#define NOTABLE_UNSEEN 0.1 // of the wall time

static const char *cause_of(enum activity activity) {
    static const char *const causes[ACTIVITY_COUNT] = {[ACTIVITY_POLLING] = "between polls",
                                                       [ACTIVITY_PIPES] = "pipe or socket",
                                                       [ACTIVITY_PAGE_FAULTS] = "page faults"};
    return causes[activity];
}

struct sorter {
    struct waits *waits;
    const struct query *query;
    struct dictionary places, rows;
    VECTOR(uint32_t) row_of_place;
};

static uint32_t row_for(struct sorter *sorter, enum activity activity, struct culprit culprit) {
    const struct profile *profile = sorter->query->profile;
    struct waits *waits = sorter->waits;
    struct wait wait = {activity, cause_of(activity),
                        listing_take(&waits->texts, culprit_name(sorter->query, culprit)),
                        .call = listing_take(&waits->texts, culprit_call(sorter->query, culprit))};
    if (culprit.frame != NO_ID && profile->frames.items[culprit.frame].line) {
        wait.file = text_of(profile, profile->frames.items[culprit.frame].file);
        wait.line = profile->frames.items[culprit.frame].line;
    }
    wait.in_python =
        culprit.frame != NO_ID && is_python(profile, function_of(profile, culprit.frame));
    AUTO_FREE char *key = format_text("%d\n%s\n%s\n%s", budget_part(activity), wait.cause ?: "",
                                      wait.name ?: "", wait.call ?: "");
    uint32_t row = dictionary_intern(&sorter->rows, key, strlen(key));
    if (row == waits->rows.count)
        VECTOR_PUSH(waits->rows, wait);
    else if (waits->rows.items[row].line != wait.line)
        waits->rows.items[row].line = 0;
    return row;
}

// Adds the rows, without their seconds, and returns the row of each node. The caller frees it.
static uint32_t *sort_nodes(struct waits *waits, const struct query *query) {
    size_t count = query->table->nodes.count;
    AUTO_FREE uint8_t *activities = activities_of(query, ALL_ACTIVITIES);
    AUTO_FREE struct culprit *culprits = culprits_of(query);
    struct sorter sorter = {.waits = waits, .query = query};
    uint32_t *row_of = allocate(count, sizeof *row_of);
    for (size_t i = 0; i < count; i++) {
        row_of[i] = NO_ID;
        if (query->reach[i] != REACH_CHOSEN || budget_part(activities[i]) == PART_COMPUTE)
            continue;
        const uint32_t key[] = {activities[i], culprits[i].frame, culprits[i].call};
        uint32_t place = dictionary_intern(&sorter.places, key, sizeof key);
        if (place == sorter.row_of_place.count)
            VECTOR_PUSH(sorter.row_of_place, row_for(&sorter, activities[i], culprits[i]));
        row_of[i] = sorter.row_of_place.items[place];
    }
    dictionary_free(&sorter.places);
    dictionary_free(&sorter.rows);
    VECTOR_FREE(sorter.row_of_place);
    return row_of;
}

static void add_pathless(struct waits *waits, enum activity activity, const char *cause,
                         double seconds) {
    VECTOR_PUSH(waits->rows,
                (struct wait){activity, cause, .seconds = seconds, .most = NAN, .most_rank = NAN});
}

static int by_falling_seconds(const void *left, const void *right) {
    const struct wait *a = left, *b = right;
    if (a->seconds != b->seconds)
        return a->seconds < b->seconds ? 1 : -1;
    return strcmp(a->name ?: "", b->name ?: "") ?: strcmp(a->call ?: "", b->call ?: "") ?: (int)a->activity - (int)b->activity;
}

static void measure_waits(struct waits *waits, const struct query *query) {
    const struct budget *budget = &waits->budgets.run;
    AUTO_FREE uint32_t *row_of = sort_nodes(waits, query);
    AUTO_FREE struct spread *spreads = budget_by_row(query, row_of, waits->rows.count);
    double unplaced = budget->activities[ACTIVITY_UNKNOWN], unseen = 0;
    for (size_t i = 0; i < waits->rows.count; i++) {
        struct wait *wait = &waits->rows.items[i];
        wait->seconds = spread_reduce(&spreads[i], STAT_MEAN);
        wait->most = spreads[i].max;
        wait->most_rank = spreads[i].max_rank;
        unseen += wait->activity == ACTIVITY_UNKNOWN && !wait->call ? wait->seconds : 0;
        unplaced -= wait->activity == ACTIVITY_UNKNOWN ? wait->seconds : 0;
    }
    if (unseen > NOTABLE_UNSEEN * budget->wall)
        VECTOR_PUSH(waits->texts.warnings,
                    listing_text(&waits->texts,
                                 "For %s the program was off the CPU, and the cause was not seen. "
                                 "That time is under `other`.",
                                 in_seconds(unseen).text));
    add_pathless(waits, ACTIVITY_THREADS, "threads that had not started, or had ended",
                 budget->absent);
    add_pathless(waits, ACTIVITY_UNKNOWN, "before the start and after the end", unplaced);
    size_t count = 0;
    for (size_t i = 0; i < waits->rows.count; i++)
        if (waits->rows.items[i].seconds > 1e-9)
            waits->rows.items[count++] = waits->rows.items[i];
    waits->rows.count = count;
    qsort(waits->rows.items, count, sizeof *waits->rows.items, by_falling_seconds);
}

bool waits_of(struct waits *waits, const struct profile *profile, const struct selection *selection,
              struct error *error) {
    struct selection of_wall;
    AUTO(query_close) struct query query = {0};
    *waits = (struct waits){0};
    bool known = budgets_of(&waits->budgets, profile, selection);
    if (query_open_wall(&query, profile, selection, &of_wall, error)) {
        listing_start(&waits->texts, &query);
        if (known)
            measure_waits(waits, &query);
        if (budget_doubt(&waits->budgets))
            VECTOR_PUSH(waits->texts.warnings, budget_doubt(&waits->budgets));
        return true;
    }
    if (profile_has_states(profile))
        return false;
    VECTOR_PUSH(waits->texts.warnings, "This profile does not tell what the program waited for. "
                                       "Record it again with `nestprof run`.");
    return true;
}

void waits_free(struct waits *waits) {
    budgets_free(&waits->budgets);
    VECTOR_FREE(waits->rows);
    listing_free(&waits->texts);
}

const struct wait *worst_wait(const struct waits *waits, enum budget_part part, double *seconds) {
    AUTO(dictionary_free) struct dictionary names = {0};
    AUTO_FREE double *sums = allocate(waits->rows.count, sizeof *sums);
    AUTO_FREE const struct wait **longest = allocate(waits->rows.count, sizeof *longest);
    const struct wait *worst = NULL, *nameless = NULL;
    *seconds = 0;
    for (size_t i = 0; i < waits->rows.count; i++) {
        const struct wait *wait = &waits->rows.items[i];
        if (budget_part(wait->activity) != part)
            continue;
        if (!wait->name) {
            nameless = nameless ?: wait;
            continue;
        }
        uint32_t id = dictionary_intern(&names, wait->name, strlen(wait->name));
        longest[id] = longest[id] ?: wait;
        if ((sums[id] += wait->seconds) > *seconds) {
            *seconds = sums[id];
            worst = longest[id];
        }
    }
    if (!nameless || nameless->seconds <= *seconds)
        return worst;
    *seconds = nameless->seconds;
    return nameless;
}
