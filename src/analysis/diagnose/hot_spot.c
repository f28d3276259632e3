// The function that works most by itself. It is a place to look only if it stands out.
#include "analysis/diagnose/diagnosis.h"
#include "analysis/engine/allocator_work.h"
#include "analysis/engine/culprit.h"
#include "analysis/engine/groups.h"
#include "analysis/engine/measure.h"
#include "names/activity.h"

#include <string.h>

#define NOTABLE_SHARE 0.15
#define MANY_FUNCTIONS 5  // to make half of the work
#define LIBRARY_SHARE 0.3 // of the work
#define ROWS_FOR_LIBRARY 20
#define SAMPLES_FOR_MIX 50
#define SCALAR_LOOP_SHARE 0.3 // of a function's samples
#define HARDLY_PACKED 0.1

static bool is_work(const struct row *row) {
    return !row->waits && row->label.kind != ROW_OTHER && row->self > 0;
}

// In one module, or in all for NULL.
static double work_in(const struct listing *hottest, const char *module) {
    double work = 0;
    for (size_t i = 0; i < hottest->rows.count; i++) {
        const struct row *row = &hottest->rows.items[i];
        if (is_work(row) && (!module || row->label.module == module))
            work += row->self;
    }
    return work;
}

static size_t rows_for_half(const struct listing *hottest) {
    double work = work_in(hottest, NULL), running = 0;
    size_t count = 0;
    for (size_t i = 0; i < hottest->rows.count && running < work / 2; i++)
        if (is_work(&hottest->rows.items[i])) {
            running += hottest->rows.items[i].self;
            count++;
        }
    return count;
}

struct spot {
    uint32_t frame; // the user's
    double self;
};

typedef VECTOR(struct spot) spots;

// The row's self, by the frame of the user's that it is in or below.
static spots spots_of(const struct query *query, const struct label *hot) {
    AUTO(listing_free) struct listing texts = {0};
    AUTO(groups_free) struct groups groups;
    AUTO(plan_free) struct plan plan;
    AUTO(id_map_free) struct id_map row_of = {0};
    AUTO_FREE struct culprit *culprits = culprits_of(query);
    AUTO_FREE uint8_t *allocator_work = allocator_work_by_node(query);
    spots found = {0};
    groups_assign(&groups, query, false, &texts);
    plan_start(&plan, query);
    for (size_t i = 1; i < query->table->nodes.count; i++) {
        uint32_t *group = &groups.of_node[i];
        if (*group == NO_ID)
            *group = groups.of_node[query->table->nodes.items[i].parent];
        const struct label *label = *group == NO_ID ? NULL : &groups.labels.items[*group];
        if (!label || culprits[i].frame == NO_ID || allocator_work[i] == ALLOCATOR_TIDIES ||
            label->function != hot->function ||
            (hot->function == NO_ID && strcmp(label->name, hot->name) != 0))
            continue;
        plan.self_row[i] = id_map_intern(&row_of, culprits[i].frame, (uint32_t)found.count);
        if (plan.self_row[i] == found.count)
            VECTOR_PUSH(found, (struct spot){.frame = culprits[i].frame});
    }
    plan.row_count = found.count;
    double whole;
    AUTO_FREE struct row *rows = measure_values(query, &plan, &whole);
    for (size_t i = 0; i < found.count; i++)
        found.items[i].self = fmax(rows[i].self, 0);
    return found;
}

// The costliest frame of the function with most of the row's self, but with all of that function's.
static struct spot main_spot(const struct query *query, const struct label *hot) {
    const struct frame *frames = query->profile->frames.items;
    AUTO_FREE double *of_function = allocate(query->profile->functions.count, sizeof *of_function);
    spots found = spots_of(query, hot);
    for (size_t i = 0; i < found.count; i++)
        of_function[frames[found.items[i].frame].function] += found.items[i].self;
    struct spot best = {.frame = NO_ID};
    double most = 0;
    for (size_t i = 0; i < found.count; i++) {
        double sum = of_function[frames[found.items[i].frame].function];
        if (sum > most || (sum == most && found.items[i].self > best.self)) {
            best = found.items[i];
            most = sum;
        }
    }
    VECTOR_FREE(found);
    return (struct spot){best.frame, most};
}

// Sets the place's share of the row.
static struct label place_of(struct inquiry *inquiry, const struct row *hot, double *share) {
    const struct query *query = inquiry->query;
    const struct profile *profile = query->profile;
    *share = 1;
    if (query->timed || query->table->shape != SHAPE_TREE ||
        query->selection->grouping != BY_FUNCTION)
        return hot->label;
    struct spot spot = main_spot(query, &hot->label);
    if (spot.frame == NO_ID || function_of(profile, spot.frame)->kind == KIND_NAMELESS)
        return hot->label;
    *share = spot.self / hot->self;
    struct frame frame = profile->frames.items[spot.frame];
    AUTO_FREE char *name = culprit_name(query, (struct culprit){spot.frame, NO_ID});
    return (struct label){.name = listing_copy(inquiry->texts, name),
                          .file = frame.file ? text_of(profile, frame.file) : NULL,
                          .line = frame.line,
                          .function = frame.function};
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

// A library such as FFTW spreads its time over many small functions.
static const char *main_library(struct inquiry *inquiry) {
    const struct listing *hottest = inquiry->hottest;
    double work = work_in(hottest, NULL);
    for (size_t i = 0; i < hottest->rows.count && i < ROWS_FOR_LIBRARY; i++) {
        const char *module = hottest->rows.items[i].label.module;
        double share = module && strstr(module, ".so") ? work_in(hottest, module) / work : 0;
        if (share >= LIBRARY_SHARE && share < 1 - LIBRARY_SHARE / 2)
            return listing_text(inquiry->texts, " Those of %s together take %s.", module,
                                in_percent(share).text);
    }
    return "";
}

// Nobody can vectorise libm's loops, or an interpreter's.
static const char *scalar_loop_in_words(struct inquiry *inquiry, const struct row *hot) {
    struct mix mix = hot->mix;
    if (!(mix.samples >= SAMPLES_FOR_MIX && mix.scalar_loop >= SCALAR_LOOP_SHARE &&
          mix.vector < HARDLY_PACKED) ||
        hot->label.nameless || role_of(hot->label.name, hot->label.module).owner != OWNER_USER)
        return "";
    return listing_text(inquiry->texts,
                        " Its loop is scalar: %s of its floating-point work is vectorised.",
                        mix.vector > 0 ? in_percent(mix.vector).text : "none");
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
            inquiry, "There is no single hot spot: it takes %zu functions to make half the %s%s.%s",
            half, part, hottest->meaning == MEANING_CPU_TIME ? "computing" : hottest->metric_words,
            main_library(inquiry));
        return;
    }
    struct label place = place_of(inquiry, row, &share_of_place);
    const char *subject =
        row->label.nameless
            ? listing_text(inquiry->texts, "Code without symbols in %s", row->label.module)
            : listing_short_name(inquiry->texts, row->label.name);
    add_finding(inquiry, "%s takes %s of the %s%s%s.%s", subject, in_percent(share).text, part,
                hottest->metric_words, caller_in_words(inquiry, row, &place, share_of_place),
                scalar_loop_in_words(inquiry, row))
        ->place = place;
}
