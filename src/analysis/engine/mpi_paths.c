#include "analysis/engine/mpi_paths.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

// "MPI_Send", "PMPI_Send", and Fortran's "mpi_send_" and "pmpi_send__"; but a user's "mpi_setup"
// is work. Returns what follows the prefix, or NULL.
static const char *mpi_routine(const char *name) {
    name += *name == 'P' || *name == 'p';
    if (text_starts_with(name, "MPI_") && isupper((unsigned char)name[4]))
        return name + 4;
    return text_starts_with(name, "mpi_") && name[strlen(name) - 1] == '_' ? name + 4 : NULL;
}

static enum activity activity_of(const struct profile *profile, const struct function *function,
                                 bool by_name) {
    const char *routine = mpi_routine(text_of(profile, function->name));
    if (!routine || !(function->kind == KIND_MPI || (by_name && function->kind == KIND_FUNCTION)))
        return ACTIVITY_WORK;
    bool sets_up = !strncasecmp(routine, "init", 4) || !strncasecmp(routine, "finalize", 8);
    return sets_up ? ACTIVITY_SETUP : ACTIVITY_MPI;
}

uint8_t *activities_of(const struct query *query) {
    const struct profile *profile = query->profile;
    uint8_t *of_function = allocate(profile->functions.count, 1);
    uint8_t *of_node = allocate(query->table->nodes.count, 1);
    for (size_t i = 0; i < profile->functions.count; i++)
        of_function[i] = activity_of(profile, &profile->functions.items[i], !query->timed);
    for (size_t i = 1; i < query->table->nodes.count; i++) {
        struct node node = query->table->nodes.items[i];
        of_node[i] = of_node[node.parent] != ACTIVITY_WORK
                         ? of_node[node.parent]
                         : of_function[profile->frames.items[node.frame].function];
    }
    free(of_function);
    return of_node;
}

void query_drop_mpi(struct query *query) {
    uint8_t *activities = activities_of(query);
    for (size_t i = 0; i < query->table->nodes.count; i++)
        if (activities[i] != ACTIVITY_WORK)
            query->reach[i] = REACH_DROPPED;
    query->filters_paths = true;
    free(activities);
}

bool query_drop_yielding(struct query *query) {
    if (query->timed || query->table->shape != SHAPE_TREE)
        return false;
    uint8_t *activities = activities_of(query);
    bool any = false;
    for (size_t i = 1; i < query->table->nodes.count; i++) {
        const struct function *function =
            function_of(query->profile, query->table->nodes.items[i].frame);
        if (activities[i] == ACTIVITY_WORK &&
            !strcmp(text_of(query->profile, function->name), "sched_yield")) {
            query->reach[i] = REACH_DROPPED;
            any = true;
        }
    }
    free(activities);
    return any;
}

bool has_mpi_calls(const struct profile *profile) {
    for (size_t i = 0; i < profile->functions.count; i++)
        if (profile->functions.items[i].kind == KIND_MPI)
            return profile_metric_for(profile, MEANING_TIMER_TIME) != NO_ID;
    return false;
}
