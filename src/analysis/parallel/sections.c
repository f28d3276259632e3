#include "analysis/parallel/sections.h"

#include "analysis/engine/activities.h"
#include "model/states.h"
#include "names/regions.h"

#include <string.h>

struct finder {
    struct sections *sections;
    const struct query *query;
    struct culprit *culprits;
    struct id_map ids[SECTION_LOCK + 1];
};

static uint32_t section_for(struct finder *finder, enum section_kind kind, uint64_t key,
                            struct culprit place) {
    uint32_t id = id_map_intern(&finder->ids[kind], key, (uint32_t)finder->sections->list.count);
    if (id == finder->sections->list.count)
        VECTOR_PUSH(finder->sections->list, (struct threads_section){kind, place});
    // Of a function's lines the first is shown, whichever order the nodes have.
    struct culprit *known = &finder->sections->list.items[id].place;
    const struct frame *frames = finder->query->profile->frames.items;
    if (kind != SECTION_REGION && place.frame != NO_ID && frames[place.frame].line &&
        (!frames[known->frame].line || frames[place.frame].line < frames[known->frame].line))
        *known = place;
    return id;
}

static uint32_t function_in(const struct finder *finder, uint32_t frame) {
    return frame == NO_ID ? NO_ID : finder->query->profile->frames.items[frame].function;
}

// Marks the functions that run in parallel.
static void find_parallel(struct finder *finder, bool *runs_in_parallel) {
    const struct profile *profile = finder->query->profile;
    const struct table *table = finder->query->table;
    AUTO_FREE bool *is_region = allocate(profile->functions.count, sizeof *is_region);
    AUTO_FREE bool *creates = allocate(profile->functions.count, sizeof *creates);
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];
        const char *name = text_of(profile, function->name);
        is_region[i] = function->kind == KIND_FUNCTION && is_region_name(name);
        creates[i] = function->kind == KIND_FUNCTION && !strcmp(name, NEW_THREAD);
    }
    AUTO_FREE uint32_t *creator = allocate(table->nodes.count, sizeof *creator); // a frame
    uint32_t *of_node = finder->sections->of_node;
    of_node[ROOT_NODE] = creator[ROOT_NODE] = NO_ID;
    for (size_t i = 1; i < table->nodes.count; i++) {
        struct node node = table->nodes.items[i];
        uint32_t function = function_in(finder, node.frame), above = of_node[node.parent];
        bool in_region =
            above != NO_ID && finder->sections->list.items[above].kind == SECTION_REGION;
        of_node[i] = above;
        creator[i] = creates[function] ? finder->culprits[i].frame : creator[node.parent];
        if (is_region[function] && !in_region)
            of_node[i] =
                section_for(finder, SECTION_REGION, function, (struct culprit){node.frame, NO_ID});
        else if (above == NO_ID && creator[i] != NO_ID && finder->culprits[i].frame == node.frame)
            of_node[i] = section_for(finder, SECTION_THREADS,
                                     id_pair(function_in(finder, creator[i]), function),
                                     (struct culprit){creator[i], node.frame});
        runs_in_parallel[function] |= of_node[i] != NO_ID;
    }
}

// A helper that the regions use too is not what is serial: its caller is.
static void find_serial(struct finder *finder, const uint8_t *activities,
                        const bool *runs_in_parallel) {
    const struct table *table = finder->query->table;
    AUTO_FREE uint32_t *owner = allocate(table->nodes.count, sizeof *owner); // a frame
    owner[ROOT_NODE] = NO_ID;
    for (size_t i = 1; i < table->nodes.count; i++) {
        uint32_t frame = finder->culprits[i].frame, above = owner[table->nodes.items[i].parent];
        bool defers =
            frame == NO_ID || (above != NO_ID && runs_in_parallel[function_in(finder, frame)]);
        owner[i] = defers ? above : frame;
        if (finder->sections->of_node[i] == NO_ID && owner[i] != NO_ID &&
            ACTIVITY_BIT(activities[i]) & (AT_WORK | ACTIVITY_BIT(ACTIVITY_CORE)))
            finder->sections->of_node[i] =
                section_for(finder, SECTION_SERIAL, function_in(finder, owner[i]),
                            (struct culprit){owner[i], NO_ID});
    }
}

// A bare futex may as well be a wait for work, so the path must have a call that takes a lock.
static void find_locks(struct finder *finder, const uint8_t *activities) {
    const struct query *query = finder->query;
    for (uint32_t i = 0; i < query->table->nodes.count; i++) {
        struct culprit place = finder->culprits[i];
        bool waits =
            activities[i] == ACTIVITY_LOCK &&
            activities[node_above_states(query->profile, query->table, i)] == ACTIVITY_LOCK;
        finder->sections->lock_of_node[i] =
            waits ? section_for(finder, SECTION_LOCK,
                                id_pair(place.frame, function_in(finder, place.call)), place)
                  : NO_ID;
    }
}

void sections_find(struct sections *sections, const struct query *query,
                   const uint8_t *activities) {
    size_t count = query->table->nodes.count;
    *sections = (struct sections){.of_node = allocate(count, sizeof(uint32_t)),
                                  .lock_of_node = allocate(count, sizeof(uint32_t))};
    AUTO_FREE struct culprit *culprits = culprits_of(query);
    AUTO_FREE bool *runs_in_parallel = allocate(query->profile->functions.count, sizeof(bool));
    struct finder finder = {.sections = sections, .query = query, .culprits = culprits};
    find_parallel(&finder, runs_in_parallel);
    if (sections->list.count)
        find_serial(&finder, activities, runs_in_parallel);
    find_locks(&finder, activities);
    for (size_t i = 0; i < COUNT_OF(finder.ids); i++)
        id_map_free(&finder.ids[i]);
}

void sections_free(struct sections *sections) {
    VECTOR_FREE(sections->list);
    free(sections->of_node);
    free(sections->lock_of_node);
}
