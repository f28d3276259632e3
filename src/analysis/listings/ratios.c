#include "analysis/listings/ratios.h"

#include "analysis/engine/columns.h"
#include "analysis/listings/top.h"
#include "model/meanings.h"

#include <math.h>
#include <string.h>

// Of each event. Chance then moves a ratio by about a seventh of itself, or less.
#define ENOUGH_SAMPLES 100

// Events go by perf's generic names, which are the same in every file and on every processor.
static const struct pair {
    const char *name, *title;
    enum column_type type;
    const char *above, *below, *alias_of_below;
} pairs[] = {
    {"ipc", "IPC", TYPE_AMOUNT, "instructions", "cycles", "cpu-cycles"},
    {"cache_miss_rate", "cache miss", TYPE_SHARE, "cache-misses", "cache-references", NULL},
    {"branch_miss_rate", "branch miss", TYPE_SHARE, "branch-misses", "branches",
     "branch-instructions"},
    {"l1_miss_rate", "L1 miss", TYPE_SHARE, "L1-dcache-load-misses", "L1-dcache-loads", NULL},
    {"llc_miss_rate", "LLC miss", TYPE_SHARE, "LLC-load-misses", "LLC-loads", NULL},
    {"tlb_miss_rate", "TLB miss", TYPE_SHARE, "dTLB-load-misses", "dTLB-loads", NULL},
};

// The name of the one metric that counts an event, or NULL. A processor with two kinds of core has
// two, of which neither is the whole.
static const char *metric_of(const struct profile *profile, const char *event) {
    const char *found = NULL;
    for (size_t i = 0; event && i < profile->metrics.count; i++) {
        const struct metric *metric = &profile->metrics.items[i];
        const char *name = text_of(profile, metric->name);
        if (metric->unit != UNIT_COUNT || metric->meaning == MEANING_COUNTER ||
            !is_event(name, event))
            continue;
        if (found)
            return NULL;
        found = name;
    }
    return found;
}

// What follows a colon says what was counted, as "u" for user code and "k" for the kernel.
static bool have_one_scope(const char *above, const char *below) {
    const char *a = strchr(above, ':') ?: "", *b = strchr(below, ':') ?: "";
    return !strchr(a, 'u') == !strchr(b, 'u') && !strchr(a, 'k') == !strchr(b, 'k');
}

static uint32_t identify(struct dictionary *known, const struct row *row, enum grouping grouping) {
    const struct label *label = &row->label;
    bool by_line = grouping == BY_LINE; // else a row's line depends on the metric
    AUTO_FREE char *key =
        format_text("%u %u %s\n%s\n%s\n%s", label->function, by_line ? label->line : 0, label->name,
                    label->module ?: "", label->stage ?: "", by_line ? label->file ?: "" : "");
    return dictionary_intern(known, key, strlen(key));
}

struct rating {
    const struct query *query;
    struct listing *listing;
    struct dictionary known; // the rows, by `identify`
    size_t known_count;
};

// One self for each known row, or NULL where some chosen rank lacks the event. The caller frees it.
static double *selves_of(struct rating *rating, const char *metric) {
    struct selection selection = *rating->query->selection;
    selection.metric = metric;
    selection.statistic = STAT_SUM;
    AUTO(query_close) struct query query;
    struct error ignored;
    if (!query_open(&query, rating->query->profile, &selection, &ignored) || query.timed)
        return NULL;
    if (query.ranks.count != rating->query->ranks.count)
        return NULL;
    for (size_t i = 0; i < query.ranks.count; i++)
        if (query.ranks.items[i].rank != rating->query->ranks.items[i].rank)
            return NULL;
    AUTO(listing_free) struct listing events;
    list_top(&query, &events);
    double *selves = allocate(rating->known_count, sizeof *selves);
    for (size_t i = 0; i < rating->known_count; i++)
        selves[i] = NAN;
    for (size_t i = 0; i < events.rows.count; i++) {
        const struct row *row = &events.rows.items[i];
        uint32_t id = identify(&rating->known, row, events.grouping);
        if (id < rating->known_count && row->self_samples >= ENOUGH_SAMPLES && row->self > 0)
            selves[id] = row->self;
    }
    return selves;
}

// Fills in one of each row's COUNT_OF(pairs) values. False if the pair was not recorded.
static bool rate(struct rating *rating, const struct pair *pair, double *values) {
    const struct profile *profile = rating->query->profile;
    struct listing *listing = rating->listing;
    const char *above = metric_of(profile, pair->above);
    const char *below = metric_of(profile, pair->below) ?: metric_of(profile, pair->alias_of_below);
    if (!above || !below || !have_one_scope(above, below))
        return false;
    AUTO_FREE double *tops = selves_of(rating, above);
    AUTO_FREE double *bottoms = selves_of(rating, below);
    if (!tops || !bottoms)
        VECTOR_PUSH(listing->warnings,
                    listing_text(listing,
                                 "%s is not given, since not all chosen ranks have %s and %s.",
                                 pair->title, above, below));
    for (size_t i = 0; i < listing->rows.count; i++) {
        uint32_t id = identify(&rating->known, &listing->rows.items[i], listing->grouping);
        values[i * COUNT_OF(pairs)] = tops && bottoms ? tops[id] / bottoms[id] : NAN;
    }
    return true;
}

static bool has_a_pair(const struct profile *profile) {
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (metric_of(profile, pairs[i].above))
            return true;
    return false;
}

void add_ratios(const struct query *query, struct listing *listing) {
    // Events have no time axis, and the timers' table has no samples.
    if (query->timed || query->selection->from || query->selection->until ||
        !has_a_pair(query->profile))
        return;
    struct rating rating = {.query = query, .listing = listing};
    for (size_t i = 0; i < listing->rows.count; i++)
        identify(&rating.known, &listing->rows.items[i], listing->grouping);
    rating.known_count = rating.known.entries.count;
    struct row_column *columns = allocate(COUNT_OF(pairs) + 1, sizeof *columns);
    double *values = allocate((listing->rows.count + 1) * COUNT_OF(pairs), sizeof *values);
    VECTOR_PUSH(listing->blocks, columns);
    VECTOR_PUSH(listing->blocks, values);
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (rate(&rating, &pairs[i], values + count)) {
            columns[count] = (struct row_column){pairs[i].name, pairs[i].title, pairs[i].type,
                                                 .place = count + 1};
            count++;
        }
    dictionary_free(&rating.known);
    listing->amounts = columns;
    for (size_t i = 0; i < listing->rows.count; i++)
        listing->rows.items[i].amounts = (struct amounts){columns, values + i * COUNT_OF(pairs)};
}
