#include "analysis/engine/activities.h"

#include "base/text.h"

// A user's timer may have any name, and a tree of timers has functions only as callers.
static struct role role_in(const struct query *query, const struct function *function) {
    const struct profile *profile = query->profile;
    struct role role = {0};
    if (function->kind == KIND_MPI || (!query->timed && function->kind == KIND_FUNCTION))
        role = role_of_function(text_of(profile, function->name));
    if (role.activity != ACTIVITY_WORK || query->timed || function->module == NO_ID)
        return role;
    return role_of_library(
        text_base_name(text_of(profile, profile->modules.items[function->module].path)));
}

uint8_t *activities_of(const struct query *query, unsigned wanted) {
    const struct profile *profile = query->profile;
    size_t count = query->table->nodes.count;
    AUTO_FREE struct role *roles = allocate(profile->functions.count, sizeof *roles);
    // The function that gives its role.
    AUTO_FREE uint32_t *deciding = allocate(count, sizeof *deciding);
    uint8_t *of_node = allocate(count, 1);
    for (size_t i = 0; i < profile->functions.count; i++)
        roles[i] = role_in(query, &profile->functions.items[i]);
    for (size_t i = 1; i < count; i++) {
        struct node node = query->table->nodes.items[i];
        bool covered = node.parent != ROOT_NODE && roles[deciding[node.parent]].covers_callees;
        deciding[i] = covered ? deciding[node.parent] : profile->frames.items[node.frame].function;
        if (wanted & ACTIVITY_BIT(roles[deciding[i]].activity))
            of_node[i] = (uint8_t)roles[deciding[i]].activity;
    }
    return of_node;
}

bool query_drop_activities(struct query *query, unsigned unwanted) {
    if (query->table->shape != SHAPE_TREE)
        return false;
    AUTO_FREE uint8_t *activities = activities_of(query, unwanted);
    bool any = false;
    for (size_t i = 0; i < query->table->nodes.count; i++)
        if (activities[i] != ACTIVITY_WORK) {
            query->reach[i] = REACH_DROPPED;
            any = true;
        }
    // The time outside all paths may hold MPI too.
    query->filters_paths |= (unwanted & IN_MPI) != 0;
    return any;
}

bool has_mpi_calls(const struct profile *profile) {
    for (size_t i = 0; i < profile->functions.count; i++)
        if (profile->functions.items[i].kind == KIND_MPI)
            return profile_metric_for(profile, MEANING_TIMER_TIME) != NO_ID;
    return false;
}
