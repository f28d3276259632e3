// The allocator takes much of the CPU time, and some function of the user's keeps it busy.
#include "analysis/diagnose/cures.h"
#include "analysis/engine/activities.h"
#include "analysis/engine/culprit.h"
#include "analysis/engine/measure.h"
#include "names/allocators.h"

#include <string.h>

#define NOTABLE_SHARE 0.15 // of the CPU time
#define NOTABLE_TIME 0.1   // seconds
#define FEWEST_SAMPLES 20

// By node: whether it is in the allocator, or below it. The caller frees it.
static bool *nodes_in_allocator(const struct query *query) {
    const struct profile *profile = query->profile;
    AUTO_FREE bool *allocates = allocate(profile->functions.count, sizeof *allocates);
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];
        if (function->module != NO_ID && !is_python(profile, function))
            allocates[i] = is_allocator_routine(
                text_of(profile, function->name),
                text_base_name(text_of(profile, profile->modules.items[function->module].path)));
    }
    bool *inside = allocate(query->table->nodes.count, sizeof *inside);
    for (size_t i = 1; i < query->table->nodes.count; i++) {
        struct node node = query->table->nodes.items[i];
        inside[i] = inside[node.parent] || allocates[profile->frames.items[node.frame].function];
    }
    return inside;
}

struct customer {
    double all, own; // seconds in the allocator: for everyone, and for this function
    uint32_t frame;  // its costliest; NO_ID if no function of the user's is known
};

static struct customer best_of(const struct profile *profile, const uint32_t *frames,
                               const struct row *rows, size_t count) {
    AUTO_FREE double *sums = allocate(profile->functions.count, sizeof *sums);
    struct customer best = {.frame = NO_ID};
    for (size_t i = 0; i < count; i++) {
        best.all += fmax(rows[i].self, 0);
        if (frames[i] != NO_ID && function_of(profile, frames[i])->kind == KIND_FUNCTION)
            sums[profile->frames.items[frames[i]].function] += fmax(rows[i].self, 0);
    }
    double costliest = 0;
    for (size_t i = 0; i < count; i++) {
        double sum = frames[i] == NO_ID ? 0 : sums[profile->frames.items[frames[i]].function];
        if (sum > best.own || (sum > 0 && sum == best.own && rows[i].self > costliest)) {
            best.own = sum;
            best.frame = frames[i];
            costliest = rows[i].self;
        }
    }
    return best;
}

static struct customer best_customer(const struct query *query) {
    AUTO_FREE bool *inside = nodes_in_allocator(query);
    AUTO_FREE uint8_t *activities = activities_of(query, ~AT_WORK);
    AUTO_FREE struct culprit *culprits = culprits_of(query);
    AUTO_FREE uint32_t *frames = allocate(query->table->nodes.count, sizeof *frames); // by row
    AUTO(id_map_free) struct id_map row_of = {0};
    AUTO(plan_free) struct plan plan;
    plan_start(&plan, query);
    for (size_t i = 1; i < query->table->nodes.count; i++) {
        if (!inside[i] || activities[i] != ACTIVITY_WORK || query->reach[i] != REACH_CHOSEN)
            continue;
        plan.self_row[i] = id_map_intern(&row_of, culprits[i].frame, (uint32_t)plan.row_count);
        if (plan.self_row[i] == plan.row_count)
            frames[plan.row_count++] = culprits[i].frame;
    }
    if (!plan.row_count)
        return (struct customer){.frame = NO_ID};
    double whole;
    AUTO_FREE struct row *rows = measure_values(query, &plan, &whole);
    return best_of(query->profile, frames, rows, plan.row_count);
}

static bool can_tell(const struct inquiry *inquiry) {
    const struct query *query = inquiry->query;
    // Extremes over ranks do not add up to a share.
    bool adds_up = query->statistic == STAT_MEAN || query->statistic == STAT_SUM;
    return !query->timed && query->table->shape == SHAPE_TREE &&
           inquiry->hottest->meaning == MEANING_CPU_TIME && (adds_up || query->ranks.count == 1);
}

void find_allocation(struct inquiry *inquiry) {
    if (!can_tell(inquiry))
        return;
    const struct profile *profile = inquiry->profile;
    struct customer customer = best_customer(inquiry->query);
    double share = customer.all / inquiry->hottest->total;
    if (customer.frame == NO_ID || !(share >= NOTABLE_SHARE) || customer.all < NOTABLE_TIME ||
        share * inquiry->hottest->samples < FEWEST_SAMPLES)
        return;
    AUTO_FREE char *name = culprit_name(inquiry->query, (struct culprit){customer.frame, NO_ID});
    const struct finding *kernel = finding_of_kind(inquiry, "system-time");
    if (kernel && kernel->place.name && !strcmp(kernel->place.name, name) &&
        kernel->seconds > customer.all / 2)
        return;
    struct frame frame = profile->frames.items[customer.frame];
    double part = customer.own / customer.all;
    struct finding *finding =
        add_finding(inquiry, "Allocating and freeing memory takes %s of the %sCPU time, %s for %s.",
                    in_percent(share).text, inquiry->hottest->selection ? "selected " : "",
                    part > 0.95  ? "nearly all"
                    : part > 0.5 ? "mostly"
                                 : "partly",
                    listing_short_name(inquiry->texts, name));
    finding->place = (struct label){.name = listing_text(inquiry->texts, "%s", name),
                                    .file = frame.file ? text_of(profile, frame.file) : NULL,
                                    .line = frame.line,
                                    .function = frame.function};
    AUTO_FREE char *placed = diagnosis_with_place(finding);
    finding->text = listing_text(inquiry->texts, "%s", placed);
    finding->advice = "Reuse its objects and buffers, or take them from a pool.";
}
