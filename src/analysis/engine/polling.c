#include "analysis/engine/polling.h"

#include <string.h>

static uint32_t function_at(const struct profile *profile, const struct table *table, size_t node) {
    return profile->frames.items[table->nodes.items[node].frame].function;
}

// The innermost function of the user's on each node's path, and the one before it.
struct callers {
    uint32_t inner, outer; // functions, or NO_ID
};

// Counted calls do not know inlined callers, so those are passed over here too.
static struct callers *callers_in(const struct profile *profile, const struct table *table,
                                  const struct role *roles) {
    struct callers *callers = allocate(table->nodes.count, sizeof *callers);
    callers[ROOT_NODE] = (struct callers){NO_ID, NO_ID};
    for (size_t i = 1; i < table->nodes.count; i++) {
        struct frame frame = profile->frames.items[table->nodes.items[i].frame];
        const struct function *function = &profile->functions.items[frame.function];
        callers[i] = callers[table->nodes.items[i].parent];
        if (!is_code(function) || roles[frame.function].owner != OWNER_USER ||
            frame.flags & FRAME_INLINED)
            continue;
        // All of a program is called from main, which therefore makes no loop of its callees.
        uint32_t outer = callers[i].inner;
        if (outer != NO_ID &&
            !strcmp(text_of(profile, profile->functions.items[outer].name), "main"))
            outer = NO_ID;
        callers[i] = (struct callers){frame.function, outer};
    }
    return callers;
}

static bool mark_pollers(const struct profile *profile, const struct table *table,
                         const struct role *roles, bool *polls) {
    AUTO_FREE struct callers *callers = NULL;
    for (size_t i = 1; table->shape == SHAPE_TREE && i < table->nodes.count; i++) {
        if (!roles[function_at(profile, table, i)].polls)
            continue;
        callers = callers ?: callers_in(profile, table, roles);
        if (callers[i].inner != NO_ID)
            polls[callers[i].inner] = true;
    }
    return callers != NULL;
}

bool *nodes_between_polls(const struct query *query, const struct role *roles) {
    const struct profile *profile = query->profile;
    const struct table *table = query->table;
    bool *between = allocate(table->nodes.count, sizeof *between), any = false;
    AUTO_FREE bool *polls = allocate(profile->functions.count, sizeof *polls);
    // With naps between them, the polls may have no sample at all; but they are counted.
    for (size_t i = 0; !query->timed && i < profile->tables.count; i++)
        any |= mark_pollers(profile, profile->tables.items[i], roles, polls);
    if (!any)
        return between;
    AUTO_FREE struct callers *callers = callers_in(profile, table, roles);
    for (size_t i = 1; i < table->nodes.count; i++)
        between[i] = (callers[i].inner != NO_ID && polls[callers[i].inner]) ||
                     (callers[i].outer != NO_ID && polls[callers[i].outer]);
    return between;
}
