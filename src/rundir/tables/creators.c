#include "rundir/tables/creators.h"

#include "model/states.h"
#include "names/activity.h"
#include "rundir/tables/timeline.h"

#include <string.h>

#define POOL_WAITING 0.05 // of the threads' lives
#define STAYING 0.8       // of the longest of them

// The threads of one call.
struct brood {
    uint32_t node;     // of the call, or NO_ID if they are to stay where they are
    uint32_t function; // the user's that made it
    double life, longest_life, waiting;
    bool judged;
};

struct hanging {
    struct profile *profile;
    struct table *table;
    const struct id_map *threads;
    uint32_t column; // of the wall time
    VECTOR(struct brood) broods;
    VECTOR(uint32_t) frames;
    struct id_map brood_of, node_of_thread;
    struct creator_calls *calls;
    struct time_entry_list *entries, *instructions;
};

static struct series *series_of(const struct hanging *hanging, arena_ref thread) {
    uint32_t id =
        table_series(hanging->table, SERIES_THREAD, id_map_find(hanging->threads, thread));
    return &hanging->table->series.items[id];
}

static double time_in(const struct hanging *hanging, const struct series *series, size_t cell) {
    return series->values.items[cell * hanging->table->columns.count + hanging->column];
}

static struct brood brood_at(struct stacks *stacks, arena_ref leaf) {
    const struct profile *profile = stacks->profile;
    struct brood brood = {.node = stacks_place_callers(stacks, ROOT_NODE, leaf), .function = NO_ID};
    const struct node *nodes = stacks->table->nodes.items;
    for (uint32_t node = brood.node; node != ROOT_NODE; node = nodes[node].parent) {
        const struct function *function = function_of(profile, nodes[node].frame);
        enum owner owner =
            role_of(text_of(profile, function->name), module_name(profile, function->module)).owner;
        if (owner == OWNER_USER && brood.function == NO_ID)
            brood.function = profile->frames.items[nodes[node].frame].function;
        if (owner != OWNER_USER && owner != OWNER_SYSTEM)
            brood.node = NO_ID;
    }
    brood.node = brood.function == NO_ID ? NO_ID : brood.node;
    return brood;
}

static void add_life(const struct hanging *hanging, struct brood *brood,
                     const struct series *series) {
    double life = 0;
    for (size_t cell = 0; cell < series->nodes.count; cell++) {
        enum state state =
            state_of_node(hanging->profile, hanging->table, series->nodes.items[cell]);
        life += time_in(hanging, series, cell);
        if (!state_is_on_cpu(state) && state != STATE_CORE && state != STATE_FILE)
            brood->waiting += time_in(hanging, series, cell);
    }
    brood->life += life;
    brood->longest_life = life > brood->longest_life ? life : brood->longest_life;
}

// Time without a path may have been spent anywhere.
static bool stays_with(const struct hanging *hanging, const struct series *creator,
                       const struct brood *brood) {
    const struct node *nodes = hanging->table->nodes.items;
    double inside = 0;
    for (size_t cell = 0; cell < creator->nodes.count; cell++) {
        uint32_t node = creator->nodes.items[cell];
        while (node != ROOT_NODE &&
               hanging->profile->frames.items[nodes[node].frame].function != brood->function)
            node = nodes[node].parent;
        inside += node == ROOT_NODE ? 0 : time_in(hanging, creator, cell);
    }
    return inside >= STAYING * brood->longest_life;
}

// Outermost last.
static void push_path(struct hanging *hanging, uint32_t node) {
    for (; node != ROOT_NODE; node = hanging->table->nodes.items[node].parent)
        VECTOR_PUSH(hanging->frames, hanging->table->nodes.items[node].frame);
}

static const struct function *outermost(const struct hanging *hanging) {
    return function_of(hanging->profile, hanging->frames.items[hanging->frames.count - 1]);
}

static uint32_t descend(struct hanging *hanging, uint32_t node, size_t frames_to_leave) {
    while (hanging->frames.count > frames_to_leave)
        node = table_child(hanging->table, node, hanging->frames.items[--hanging->frames.count]);
    return node;
}

static bool starts_threads(const struct profile *profile, const struct function *function) {
    const char *name = text_of(profile, function->name),
               *library = module_name(profile, function->module);
    return library && role_of_library(library).owner == OWNER_SYSTEM &&
           (function->kind == KIND_NAMELESS || strstr(name, "clone") ||
            strstr(name, "start_thread"));
}

// The path of `call` takes the place of libc's frames, below the timers.
static uint32_t moved(struct hanging *hanging, uint32_t leaf, uint32_t call) {
    struct profile *profile = hanging->profile;
    uint32_t node = ROOT_NODE;
    hanging->frames.count = 0;
    push_path(hanging, leaf);
    while (hanging->frames.count && is_timed(outermost(hanging)->kind))
        node = descend(hanging, node, hanging->frames.count - 1);
    if (!hanging->frames.count || !starts_threads(profile, outermost(hanging)))
        return leaf;
    struct function start = {.name = profile_text(profile, NEW_THREAD),
                             .module = outermost(hanging)->module};
    while (hanging->frames.count && starts_threads(profile, outermost(hanging)))
        hanging->frames.count--;
    VECTOR_PUSH(hanging->frames, profile_bare_frame(profile, start));
    push_path(hanging, call);
    return descend(hanging, node, 0);
}

static void move_entries(struct hanging *hanging, struct time_entry_list *list, uint32_t thread,
                         uint32_t call) {
    for (size_t i = 0; list && i < list->entries.count; i++) {
        struct time_entry *entry = &list->entries.items[i];
        if (entry->thread == thread)
            entry->node = moved(hanging, entry->node, call);
    }
}

static void move_thread(struct hanging *hanging, arena_ref thread, uint32_t call) {
    struct series *series = series_of(hanging, thread);
    for (size_t cell = 0; cell < series->nodes.count; cell++)
        series->nodes.items[cell] = moved(hanging, series->nodes.items[cell], call);
    uint32_t id = id_map_find(hanging->threads, thread);
    move_entries(hanging, hanging->entries, id, call);
    move_entries(hanging, hanging->instructions, id, call);
}

// A creator comes before the threads that it creates.
static void hang(struct hanging *hanging, const struct arena_origin *origin, struct brood *brood) {
    if (!brood->judged && brood->node != NO_ID && brood->waiting > POOL_WAITING * brood->life &&
        !stays_with(hanging, series_of(hanging, origin->creator), brood))
        brood->node = NO_ID;
    brood->judged = true;
    if (brood->node == NO_ID)
        return;
    uint32_t above = id_map_find(&hanging->node_of_thread, origin->creator);
    uint32_t call = above == NO_ID ? brood->node : moved(hanging, brood->node, above);
    // A chain of threads that start each other is followed for one step.
    id_map_intern(&hanging->node_of_thread, origin->thread, brood->node);
    id_map_intern(&hanging->calls->node_of_thread, origin->thread, call);
    move_thread(hanging, origin->thread, call);
}

void hang_under_creators(struct stacks *stacks, const struct id_map *threads,
                         struct creator_calls *calls) {
    const struct arena_file *file = stacks->file;
    struct hanging hanging = {stacks->profile,
                              stacks->table,
                              .threads = threads,
                              .calls = calls,
                              .entries = stacks->entries,
                              .instructions = stacks->instructions};
    calls->table = stacks->table;
    hanging.column = table_find_column(
        stacks->table, profile_metric_for(stacks->profile, MEANING_WALL_TIME), COLUMN_SELF);
    if (hanging.column == NO_ID)
        return;
    for (size_t i = 0; i < file->origins.count; i++) {
        const struct arena_origin *origin = file->origins.items[i];
        uint32_t id =
            id_map_intern(&hanging.brood_of, origin->leaf, (uint32_t)hanging.broods.count);
        if (id == hanging.broods.count)
            VECTOR_PUSH(hanging.broods, brood_at(stacks, origin->leaf));
        add_life(&hanging, &hanging.broods.items[id], series_of(&hanging, origin->thread));
    }
    for (size_t i = 0; hanging.broods.items && i < file->origins.count; i++)
        hang(&hanging, file->origins.items[i],
             &hanging.broods.items[id_map_find(&hanging.brood_of, file->origins.items[i]->leaf)]);
    VECTOR_FREE(hanging.broods);
    VECTOR_FREE(hanging.frames);
    id_map_free(&hanging.brood_of);
    id_map_free(&hanging.node_of_thread);
}

void hang_likewise(struct stacks *stacks, const struct id_map *threads,
                   const struct creator_calls *calls) {
    struct hanging hanging = {stacks->profile, stacks->table, .threads = threads};
    for (size_t i = 0; i < stacks->file->origins.count; i++) {
        arena_ref thread = stacks->file->origins.items[i]->thread;
        uint32_t call = id_map_find(&calls->node_of_thread, thread);
        if (call == NO_ID || !series_of(&hanging, thread)->nodes.count)
            continue;
        hanging.frames.count = 0;
        for (; call != ROOT_NODE; call = calls->table->nodes.items[call].parent)
            VECTOR_PUSH(hanging.frames, calls->table->nodes.items[call].frame);
        move_thread(&hanging, thread, descend(&hanging, ROOT_NODE, 0));
    }
    VECTOR_FREE(hanging.frames);
}
