// The allocator takes much of the CPU time, and some function of the user's keeps it busy.
#include "analysis/diagnose/diagnosis.h"
#include "analysis/engine/activities.h"
#include "analysis/engine/allocator_work.h"
#include "analysis/engine/culprit.h"
#include "analysis/engine/measure.h"

#include <string.h>

#define NOTABLE_SHARE 0.15 // of the CPU time
#define NOTABLE_TIME 0.1   // seconds
#define FEWEST_SAMPLES 20
#define SECOND_SHARE 0.2 // of the allocator's time

// One of the user's functions, for which the allocator works.
struct customer {
    double seconds;
    uint32_t frame; // its costliest
    double of_frame;
};

struct trade {
    double seconds, placed;        // in all, and for functions that are known
    struct customer first, second; // without seconds where there is none
};

static struct trade sum_by_function(const struct profile *profile, const uint32_t *frames,
                                    const struct row *rows, size_t count) {
    AUTO_FREE struct customer *customers = allocate(profile->functions.count, sizeof *customers);
    struct trade trade = {0};
    for (size_t i = 0; i < count; i++) {
        double seconds = fmax(rows[i].self, 0);
        trade.seconds += seconds;
        if (frames[i] == NO_ID)
            continue;
        struct customer *customer = &customers[profile->frames.items[frames[i]].function];
        trade.placed += seconds;
        customer->seconds += seconds;
        if (seconds > customer->of_frame)
            *customer = (struct customer){customer->seconds, frames[i], seconds};
    }
    for (size_t i = 0; i < profile->functions.count; i++) {
        if (profile->functions.items[i].kind != KIND_FUNCTION)
            continue;
        if (customers[i].seconds > trade.first.seconds) {
            trade.second = trade.first;
            trade.first = customers[i];
        } else if (customers[i].seconds > trade.second.seconds) {
            trade.second = customers[i];
        }
    }
    return trade;
}

static struct trade trade_of(const struct query *query) {
    AUTO_FREE uint8_t *work = allocator_work_by_node(query);
    AUTO_FREE uint8_t *activities = activities_of(query, ~AT_WORK);
    AUTO_FREE struct culprit *culprits = culprits_of(query);
    AUTO_FREE uint32_t *frames = allocate(query->table->nodes.count, sizeof *frames); // by row
    AUTO(id_map_free) struct id_map row_of = {0};
    AUTO(plan_free) struct plan plan;
    plan_start(&plan, query);
    for (size_t i = 1; i < query->table->nodes.count; i++) {
        bool allocates = work[i] == ALLOCATOR_SERVES || work[i] == ALLOCATOR_TIDIES;
        if (!allocates || activities[i] != ACTIVITY_WORK || query->reach[i] != REACH_CHOSEN)
            continue;
        uint32_t frame = work[i] == ALLOCATOR_TIDIES ? NO_ID : culprits[i].frame;
        plan.self_row[i] = id_map_intern(&row_of, frame, (uint32_t)plan.row_count);
        if (plan.self_row[i] == plan.row_count)
            frames[plan.row_count++] = frame;
    }
    if (!plan.row_count)
        return (struct trade){0};
    double whole;
    AUTO_FREE struct row *rows = measure_values(query, &plan, &whole);
    return sum_by_function(query->profile, frames, rows, plan.row_count);
}

static bool can_tell(const struct inquiry *inquiry) {
    const struct query *query = inquiry->query;
    // Extremes over ranks do not add up to a share.
    bool adds_up = query->statistic == STAT_MEAN || query->statistic == STAT_SUM;
    return !query->timed && query->table->shape == SHAPE_TREE &&
           inquiry->hottest->meaning == MEANING_CPU_TIME && (adds_up || query->ranks.count == 1);
}

static const char *name_of(struct inquiry *inquiry, struct customer customer) {
    return listing_take(inquiry->texts,
                        culprit_name(inquiry->query, (struct culprit){customer.frame, NO_ID}));
}

static const char *in_words(struct inquiry *inquiry, struct customer customer) {
    struct frame frame = inquiry->profile->frames.items[customer.frame];
    return function_at_line(inquiry->texts, name_of(inquiry, customer),
                            text_of(inquiry->profile, frame.file), frame.line);
}

static bool is_said_of_the_kernel(struct inquiry *inquiry, const struct trade *trade) {
    const struct finding *kernel = finding_of_kind(inquiry, "system-time");
    return kernel && kernel->place.name && kernel->seconds > trade->seconds / 2 &&
           !strcmp(kernel->place.name, name_of(inquiry, trade->first));
}

void find_allocation(struct inquiry *inquiry) {
    if (!can_tell(inquiry))
        return;
    struct trade trade = trade_of(inquiry->query);
    double share = trade.seconds / inquiry->hottest->total;
    if (!(trade.first.seconds > 0 && share >= NOTABLE_SHARE) || trade.seconds < NOTABLE_TIME ||
        share * inquiry->hottest->samples < FEWEST_SAMPLES ||
        is_said_of_the_kernel(inquiry, &trade))
        return;
    double part = trade.first.seconds / trade.placed;
    const char *second =
        trade.second.seconds >= SECOND_SHARE * trade.placed
            ? listing_text(inquiry->texts, ", then for %s", in_words(inquiry, trade.second))
            : "";
    struct finding *finding = add_finding(
        inquiry, "Allocating and freeing memory takes %s of the %sCPU time, %s for %s%s.",
        in_percent(share).text, inquiry->hottest->selection ? "selected " : "",
        part > 0.5 ? "mostly" : "partly", in_words(inquiry, trade.first), second);
    finding->place = (struct label){.name = name_of(inquiry, trade.first), .function = NO_ID};
    finding->advice = "Reuse objects and buffers there, or take them from a pool.";
}
