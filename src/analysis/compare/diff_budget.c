#include "analysis/compare/diff_budget.h"

#include "analysis/compare/noise.h"
#include "analysis/compare/waits.h"
#include "analysis/parallel/budget.h"

#include <math.h>

// Waits vary more between runs than work does, and are placed by few samples.
#define SMALLEST_SHARE 0.05 // of the wall time
#define SMALLEST_SECONDS 0.05

// `values` has one for each run.
static struct part_change compare(const double *values, size_t old_count, size_t count,
                                  double least) {
    struct side old = {values, old_count, 0}, new = {values + old_count, count - old_count, 0};
    struct part_change change = {.old = side_mean(old), .new = side_mean(new)};
    change.delta = change.new - change.old;
    change.significant = fabs(change.delta) > fmax(noise_between(old, new, false), least);
    return change;
}

// The function whose wait changed most in the same direction, if it explains half of the change.
static const char *place_of(struct diff *diff, const struct run *runs, size_t old_count,
                            size_t count, const struct selection *selection,
                            const struct part_change *change) {
    AUTO(alignment_free) struct alignment waits = {.width = count};
    const char *name = NULL;
    double most = 0.5;
    for (size_t i = 0; i < count; i++)
        add_waits(runs[i].profile, selection, PART_BIT(change->part), false, STAT_MEAN, &waits, i);
    for (uint32_t i = 0; i < waits.entries.count; i++) {
        double share =
            compare(alignment_values(&waits, i), old_count, count, 0).delta / change->delta;
        if (share > most && waits.entries.items[i].label.kind != ROW_OTHER) {
            most = share;
            name = waits.entries.items[i].label.name;
        }
    }
    return listing_copy(&diff->listing, name);
}

void diff_budgets(struct diff *diff, const struct run *runs, size_t old_count, size_t count,
                  const struct selection *selection) {
    AUTO_FREE double *walls = allocate(count, sizeof *walls);
    AUTO_FREE double *parts = allocate(PART_COUNT * count, sizeof *parts);
    for (size_t i = 0; i < count; i++) {
        AUTO(budgets_free) struct budgets budgets;
        if (!budgets_of(&budgets, runs[i].profile, selection))
            return;
        walls[i] = budgets.run.wall;
        for (size_t part = 0; part < PART_COUNT; part++)
            parts[part * count + i] = budgets.run.parts[part];
    }
    diff->wall = compare(walls, old_count, count, SMALLEST_SECONDS);
    double least = fmax(SMALLEST_SHARE * fmax(diff->wall.old, diff->wall.new), SMALLEST_SECONDS);
    for (enum budget_part part = 0; part < PART_COUNT; part++) {
        struct part_change change = compare(parts + part * count, old_count, count, least);
        change.part = part;
        if (change.significant && PART_BIT(part) & OWN_WAITS)
            change.name = place_of(diff, runs, old_count, count, selection, &change);
        VECTOR_PUSH(diff->parts, change);
    }
}
