#include "analysis/engine/mpi_entries.h"

#include "names/activity.h"

#include <string.h>

static bool is_named_for(const struct profile *profile, const struct function *function,
                         const struct function *call) {
    const char *routine = mpi_routine(text_of(profile, function->name));
    return routine && !strcmp(routine, mpi_routine(text_of(profile, call->name)) ?: "");
}

// A sample's path begins with the counted call that was open, and its stack has a frame of that
// name further down: the entry. Returns the entry above each node, or ROOT_NODE. The caller frees
// it.
static uint32_t *entries_above(struct groups *groups, const struct query *query) {
    const struct table *table = query->table;
    enum grouping grouping = query->selection->grouping;
    uint32_t *entry = allocate(table->nodes.count, sizeof *entry);
    if (query->timed || table->shape != SHAPE_TREE ||
        (grouping != BY_FUNCTION && grouping != BY_CALLER))
        return entry;
    AUTO_FREE const struct function **call = allocate(table->nodes.count, sizeof *call);
    AUTO_FREE bool *is_entry = allocate(table->nodes.count, sizeof *is_entry);
    for (size_t i = 1; i < table->nodes.count; i++) {
        struct node node = table->nodes.items[i];
        const struct function *function = function_of(query->profile, node.frame);
        call[i] = call[node.parent] ?: function->kind == KIND_MPI ? function : NULL;
        entry[i] = is_entry[node.parent] ? node.parent : entry[node.parent];
        is_entry[i] = call[i] && entry[i] == ROOT_NODE && groups->of_node[i] != NO_ID &&
                      is_named_for(query->profile, function, call[i]);
        if (is_entry[i])
            groups->labels.items[groups->of_node[i]].kind = ROW_MPI;
    }
    return entry;
}

void groups_mark_mpi(struct groups *groups, const struct query *query) {
    free(entries_above(groups, query));
}

void groups_end_at_mpi(struct groups *groups, const struct query *query) {
    AUTO_FREE uint32_t *entry = entries_above(groups, query);
    for (size_t i = 1; i < query->table->nodes.count; i++)
        if (entry[i] != ROOT_NODE)
            groups->of_node[i] = NO_ID;
}
