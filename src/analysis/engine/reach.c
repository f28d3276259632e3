#include "analysis/engine/reach.h"

#include <string.h>

// For each node, whether its path goes through a match. The caller frees it.
static bool *paths_through(struct query *query, const struct pattern *pattern, const char *option) {
    const struct profile *profile = query->profile;
    const struct table *table = query->table;
    AUTO_FREE bool *matches = allocate(profile->functions.count, sizeof *matches);
    for (size_t i = 0; i < profile->functions.count; i++)
        matches[i] = pattern_matches(pattern, query_name(query, &profile->functions.items[i]));

    bool *through = allocate(table->nodes.count, sizeof *through), any = false;
    for (size_t i = 1; i < table->nodes.count; i++) {
        struct node node = table->nodes.items[i];
        through[i] = through[node.parent] || matches[profile->frames.items[node.frame].function];
        any |= through[i];
    }
    if (!any)
        VECTOR_PUSH(query->warnings,
                    format_text("%s '%s' matches nothing that this metric has measured.", option,
                                pattern_text(pattern)));
    return through;
}

static void drop_paths(struct query *query, const struct pattern *pattern, bool drop_matches) {
    AUTO_FREE bool *through = paths_through(query, pattern, drop_matches ? "--exclude" : "--under");
    for (size_t i = 0; i < query->table->nodes.count; i++)
        if (through[i] == drop_matches)
            query->reach[i] = REACH_DROPPED;
}

void mark_reach(struct query *query) {
    const struct selection *selection = query->selection;
    const struct table *table = query->table;
    query->reach = allocate(table->nodes.count, 1);
    memset(query->reach, REACH_CHOSEN, table->nodes.count);
    for (size_t i = 0; i < selection->under.count; i++)
        drop_paths(query, selection->under.items[i], false);
    for (size_t i = 0; i < selection->excluded.count; i++)
        drop_paths(query, selection->excluded.items[i], true);
    for (size_t i = table->nodes.count; --i > 0;) {
        uint8_t *parent = &query->reach[table->nodes.items[i].parent];
        if (query->reach[i] != REACH_DROPPED && *parent == REACH_DROPPED)
            *parent = REACH_ON_THE_WAY;
    }
}
