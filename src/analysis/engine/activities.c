#include "analysis/engine/activities.h"

#include "analysis/engine/node_facts.h"
#include "analysis/engine/polling.h"
#include "base/text.h"
#include "model/states.h"
#include "names/python.h"

#include <string.h>

// Those that a thread may spend spinning, yielding or asleep.
#define WAITING_LOOPS (FOR_THREADS | ACTIVITY_BIT(ACTIVITY_LOCK) | ACTIVITY_BIT(ACTIVITY_POLLING))

// A user's timer may have any name, and a tree of timers has functions only as callers.
static struct role role_in(const struct query *query, const struct function *function) {
    const struct profile *profile = query->profile;
    const char *name = text_of(profile, function->name);
    if (function->kind == KIND_MPI)
        return role_of_function(name);
    if (query->timed || !is_code(function))
        return (struct role){0};
    if (!strcmp(name, OWN_FUNCTION))
        return (struct role){ACTIVITY_UNKNOWN, .owner = OWNER_SYSTEM};
    if (function->module == NO_ID)
        return role_of(function->kind == KIND_NAMELESS ? "" : name, NULL);
    const char *path = module_path(profile, function->module);
    struct role role = {0};
    if (!is_python(profile, function))
        role = role_of(function->kind == KIND_NAMELESS ? "" : name, text_base_name(path));
    else if (python_awaits_workers(name, path))
        role.activity = ACTIVITY_THREADS;
    if (role.owner == OWNER_USER && python_is_standard(path))
        role.owner = OWNER_INTERPRETER;
    role.of_package = python_is_installed(path);
    return role;
}

struct role *roles_of(const struct query *query) {
    const struct profile *profile = query->profile;
    struct role *roles = allocate(profile->functions.count, sizeof *roles);
    for (size_t i = 0; i < profile->functions.count; i++)
        roles[i] = role_in(query, &profile->functions.items[i]);
    return roles;
}

// What a node hands down to its children.
struct step {
    enum activity activity;
    enum owner owner;
    bool covers_callees, guessed;
    bool starts_thread; // nothing but the system is on the path so far
};

static bool waits(struct step step) {
    return ACTIVITY_BIT(step.activity) & WAITING_LOOPS;
}

static enum activity activity_in_state(enum state state, struct step above) {
    static const enum activity plain[STATE_COUNT] = {
        [STATE_SYSTEM] = ACTIVITY_SYSTEM,     [STATE_PAGE_FAULTS] = ACTIVITY_PAGE_FAULTS,
        [STATE_FILE_SYSTEM] = ACTIVITY_FILES, [STATE_LOCK] = ACTIVITY_LOCK,
        [STATE_FILE] = ACTIVITY_FILES,        [STATE_PIPE] = ACTIVITY_PIPES,
        [STATE_SLEEP] = ACTIVITY_SLEEP,       [STATE_CHILD] = ACTIVITY_CHILD,
        [STATE_CORE] = ACTIVITY_CORE,         [STATE_BLOCKED] = ACTIVITY_UNKNOWN};
    if (waits(above) || (state == STATE_BLOCKED && above.guessed))
        return above.activity;
    // These libraries sleep only for want of work.
    bool in_pool = above.owner == OWNER_POOL && (state == STATE_LOCK || state == STATE_SLEEP);
    return in_pool ? ACTIVITY_THREADS : plain[state];
}

// Not every routine of libc below a runtime is part of its waiting: a loop's body that ends in a
// call of memset or sin leaves no frame of its own between the two.
static bool goes_on_waiting(struct step above, struct role role) {
    if (!waits(above))
        return false;
    if (role.owner == OWNER_OPENMP || role.owner == OWNER_INTERPRETER)
        return role.owner == above.owner && above.activity == ACTIVITY_LOCK &&
               role.activity != ACTIVITY_WORK;
    return role.owner == OWNER_SYSTEM &&
           (above.owner == OWNER_SYSTEM || role.serves_caller || role.guessed ||
            ACTIVITY_BIT(role.activity) & WAITING_LOOPS);
}

static struct step step_into(struct step above, struct role role, bool nameless) {
    struct step step = {role.activity, role.owner, role.covers_callees, role.guessed,
                        above.starts_thread && role.owner == OWNER_SYSTEM};
    if (goes_on_waiting(above, role)) {
        step.activity = above.activity;
        step.guessed = false;
    } else if (above.guessed && role.owner == OWNER_SYSTEM && role.activity == ACTIVITY_WORK) {
        step = above;
    } else if (role.owner == OWNER_POOL && nameless && above.starts_thread) {
        step.activity = ACTIVITY_THREADS; // the loop in which a stripped pool's worker awaits jobs
    }
    return step;
}

// What a loop does between polls. nestprof's own time there is that of counting them.
static bool is_pause(enum activity activity, enum function_kind kind, struct role role) {
    return activity == ACTIVITY_SLEEP || activity == ACTIVITY_YIELDING ||
           (activity == ACTIVITY_UNKNOWN && kind == KIND_FUNCTION) ||
           (activity == ACTIVITY_WORK && role.serves_caller);
}

static void *find_activities(const struct query *query) {
    const struct profile *profile = query->profile;
    size_t count = query->table->nodes.count;
    AUTO_FREE struct role *roles = roles_of(query);
    AUTO_FREE bool *between_polls = nodes_between_polls(query, roles);
    AUTO_FREE struct step *steps = allocate(count, sizeof *steps);
    uint8_t *of_node = allocate(count, 1);
    steps[ROOT_NODE].starts_thread = query->table->shape == SHAPE_TREE;
    for (size_t i = 1; i < count; i++) {
        struct node node = query->table->nodes.items[i];
        uint32_t function = profile->frames.items[node.frame].function;
        enum function_kind kind = profile->functions.items[function].kind;
        struct step above = steps[node.parent], *step = &steps[i];
        if (above.covers_callees || kind == KIND_FILE)
            *step = above;
        else if (kind == KIND_STATE)
            step->activity = activity_in_state(state_of_frame(profile, node.frame), above);
        else if (kind == KIND_TIMER || kind == KIND_STAGE)
            step->starts_thread = above.starts_thread;
        else
            *step = step_into(above, roles[function], kind == KIND_NAMELESS);
        if (between_polls[i] && is_pause(step->activity, kind, roles[function]))
            *step = (struct step){ACTIVITY_POLLING, .owner = OWNER_SYSTEM};
        of_node[i] = (uint8_t)step->activity;
    }
    return of_node;
}

uint8_t *activities_of(const struct query *query, unsigned wanted) {
    const uint8_t *all = node_facts(query, find_activities);
    size_t count = query->table->nodes.count;
    uint8_t *of_node = allocate(count, 1);
    for (size_t i = 0; i < count; i++)
        of_node[i] = wanted & ACTIVITY_BIT(all[i]) ? all[i] : ACTIVITY_WORK;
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
