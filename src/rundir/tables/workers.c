#include "rundir/tables/workers.h"

#include "rundir/tables/timeline.h"
#include <math.h>
#include <string.h>

#define NOTABLE_GUESS 0.02 // of a process's time

// A node under which a starting thread was seen to run a body.
struct place {
    uint32_t node, next; // of the same body, or NO_ID
    double time;
};

// Where some of a node's time goes. The shares of one node follow each other, and rise to 1.
struct share {
    uint32_t node;
    double up_to;
};

struct visit {
    uint32_t node, first_share;
    double time;
    bool on_worker;
};

struct hanging {
    struct table *table;
    struct region_paths paths;
    VECTOR(struct visit) visits;
    VECTOR(struct place) places;
    VECTOR(struct share) shares;
    VECTOR(uint32_t) frames;
    struct id_map visit_of, first_place_of, place_of;
    double guessed_time;
};

static void hanging_free(struct hanging *hanging) {
    region_paths_free(&hanging->paths);
    VECTOR_FREE(hanging->visits);
    VECTOR_FREE(hanging->places);
    VECTOR_FREE(hanging->shares);
    VECTOR_FREE(hanging->frames);
    id_map_free(&hanging->visit_of);
    id_map_free(&hanging->first_place_of);
    id_map_free(&hanging->place_of);
}

static void gather(struct hanging *hanging, const struct series *series, uint32_t column) {
    for (size_t cell = 0; cell < series->nodes.count; cell++) {
        uint32_t node = series->nodes.items[cell];
        uint32_t id = id_map_intern(&hanging->visit_of, node, (uint32_t)hanging->visits.count);
        if (id == hanging->visits.count)
            VECTOR_PUSH(hanging->visits, (struct visit){.node = node, .first_share = NO_ID});
        hanging->visits.items[id].time +=
            series->values.items[cell * hanging->table->columns.count + column];
    }
}

static struct frame frame_of(const struct hanging *hanging, uint32_t frame) {
    return hanging->paths.profile->frames.items[frame];
}

static void note_place(struct hanging *hanging, uint32_t body, uint32_t node, double time) {
    uint32_t fresh = (uint32_t)hanging->places.count;
    uint32_t id = id_map_intern(&hanging->place_of, id_pair(body, node), fresh);
    if (id == fresh) {
        VECTOR_PUSH(hanging->places, (struct place){.node = node, .next = NO_ID});
        struct place *first =
            &hanging->places.items[id_map_intern(&hanging->first_place_of, body, id)];
        if (first != &hanging->places.items[id]) {
            hanging->places.items[id].next = first->next;
            first->next = id;
        }
    }
    hanging->places.items[id].time += fmax(time, 1);
}

// A task that recurs is placed where it first comes.
static bool comes_first(const struct hanging *hanging, size_t step) {
    const struct path_step *steps = hanging->paths.steps.items;
    uint32_t function = frame_of(hanging, steps[step].frame).function;
    while (step--)
        if (steps[step].is_body && frame_of(hanging, steps[step].frame).function == function)
            return false;
    return true;
}

static uint32_t descend(struct hanging *hanging, uint32_t node, size_t from, size_t to) {
    for (; from < to; from++)
        node = table_child(hanging->table, node, hanging->paths.steps.items[from].frame);
    return node;
}

static void move_starter(struct hanging *hanging, struct visit *visit) {
    const struct region_paths *paths = &hanging->paths;
    uint32_t node = ROOT_NODE;
    for (size_t i = 0; i < paths->steps.count; i++) {
        struct path_step step = paths->steps.items[i];
        if (step.is_body && comes_first(hanging, i))
            note_place(hanging, frame_of(hanging, step.frame).function, node, visit->time);
        node = table_child(hanging->table, node, step.frame);
    }
    visit->first_share = (uint32_t)hanging->shares.count;
    VECTOR_PUSH(hanging->shares, (struct share){node, 1});
}

static bool passes(const struct hanging *hanging, uint32_t node, uint32_t function) {
    const struct node *nodes = hanging->table->nodes.items;
    while (node != ROOT_NODE && frame_of(hanging, nodes[node].frame).function != function)
        node = nodes[node].parent;
    return node != ROOT_NODE;
}

// The worker keeps its own timers, which are known and not guessed.
static uint32_t worker_under(struct hanging *hanging, uint32_t place) {
    const struct region_paths *paths = &hanging->paths;
    hanging->frames.count = 0;
    for (; place != ROOT_NODE; place = hanging->table->nodes.items[place].parent) {
        uint32_t frame = hanging->table->nodes.items[place].frame;
        if (!is_timed(function_of(paths->profile, frame)->kind))
            VECTOR_PUSH(hanging->frames, frame);
    }
    uint32_t node = descend(hanging, ROOT_NODE, 0, paths->timers);
    while (hanging->frames.count)
        node = table_child(hanging->table, node, hanging->frames.items[--hanging->frames.count]);
    return descend(hanging, node, paths->first_body, paths->steps.count);
}

// Adds a share for each place that is under this timer, or for each if that is NO_ID.
static double add_shares(struct hanging *hanging, uint32_t first_place, uint32_t timer) {
    double sum = 0;
    for (uint32_t id = first_place; id != NO_ID; id = hanging->places.items[id].next) {
        struct place place = hanging->places.items[id];
        if (timer != NO_ID && !passes(hanging, place.node, timer))
            continue;
        uint32_t node = worker_under(hanging, place.node);
        if (sum > 0 && hanging->shares.items[hanging->shares.count - 1].node == node)
            hanging->shares.count--;
        sum += place.time;
        VECTOR_PUSH(hanging->shares, (struct share){node, sum});
    }
    return sum;
}

static void move_worker(struct hanging *hanging, struct visit *visit) {
    const struct region_paths *paths = &hanging->paths;
    uint32_t body = frame_of(hanging, paths->steps.items[paths->first_body].frame).function;
    uint32_t first_place = id_map_find(&hanging->first_place_of, body);
    visit->first_share = (uint32_t)hanging->shares.count;
    double sum = 0, before = 0, largest = 0;
    for (size_t i = paths->timers; i-- && !(sum > 0);)
        sum = add_shares(hanging, first_place,
                         frame_of(hanging, paths->steps.items[i].frame).function);
    if (!(sum > 0) && !((sum = add_shares(hanging, first_place, NO_ID)) > 0)) {
        uint32_t node = descend(hanging, ROOT_NODE, 0, paths->steps.count);
        VECTOR_PUSH(hanging->shares, (struct share){node, 1});
        return;
    }
    for (size_t i = visit->first_share; i < hanging->shares.count; i++) {
        double up_to = hanging->shares.items[i].up_to /= sum;
        largest = fmax(largest, up_to - before);
        before = up_to;
    }
    hanging->guessed_time += visit->time * (1 - largest);
}

// Values stay whole numbers, and keep their sum.
static void move_cells(const struct hanging *hanging, struct series *series) {
    size_t width = hanging->table->columns.count;
    AUTO_FREE double *whole = allocate(width, sizeof *whole);
    for (size_t cell = series->nodes.count; cell--;) {
        uint32_t visit = id_map_find(&hanging->visit_of, series->nodes.items[cell]);
        uint32_t first = visit == NO_ID ? NO_ID : hanging->visits.items[visit].first_share;
        if (first == NO_ID)
            continue;
        const struct share *share = &hanging->shares.items[first];
        memcpy(whole, &series->values.items[cell * width], width * sizeof *whole);
        series->nodes.items[cell] = share->node;
        for (size_t i = 0; i < width; i++)
            series->values.items[cell * width + i] = round(whole[i] * share->up_to);
        for (; share->up_to < 1; share++) {
            VECTOR_PUSH(series->nodes, share[1].node);
            for (size_t i = 0; i < width; i++)
                VECTOR_PUSH(series->values,
                            round(whole[i] * share[1].up_to) - round(whole[i] * share->up_to));
        }
    }
}

// An entry's state need not have a cell, and then goes with the path above it.
static void move_entries(const struct hanging *hanging, struct time_entry_list *list) {
    struct table *table = hanging->table;
    for (size_t i = list->entries.count; i--;) {
        struct time_entry entry = list->entries.items[i];
        struct node node = table->nodes.items[entry.node];
        uint32_t visit = id_map_find(&hanging->visit_of, entry.node);
        bool by_parent = visit == NO_ID && entry.node != ROOT_NODE &&
                         function_of(hanging->paths.profile, node.frame)->kind == KIND_STATE;
        if (by_parent)
            visit = id_map_find(&hanging->visit_of, node.parent);
        uint32_t first = visit == NO_ID ? NO_ID : hanging->visits.items[visit].first_share;
        double given = 0;
        for (uint32_t id = first; first != NO_ID && given < 1; id++) {
            struct share share = hanging->shares.items[id];
            struct time_entry part = entry;
            part.node = by_parent ? table_child(table, share.node, node.frame) : share.node;
            part.us *= share.up_to - given;
            given = share.up_to;
            if (id == first)
                list->entries.items[i] = part;
            else
                VECTOR_PUSH(list->entries, part);
        }
    }
}

void hang_workers(const struct stacks *stacks, const struct id_map *threads,
                  struct function_parts *parts) {
    struct profile *profile = stacks->profile;
    struct table *table = stacks->table;
    function_parts_update(parts, profile);
    if (!parts->any_runtime)
        return;
    size_t series_count = stacks->file->threads.count;
    AUTO_FREE uint32_t *series = allocate(series_count, sizeof *series);
    for (size_t i = 0; i < series_count; i++) {
        arena_ref thread = arena_ref_of(stacks->file, stacks->file->threads.items[i]);
        series[i] = table_series(table, SERIES_THREAD, id_map_find(threads, thread));
    }
    uint32_t column =
        table_find_column(table, profile_metric_for(profile, MEANING_WALL_TIME), COLUMN_SELF);
    AUTO(hanging_free)
    struct hanging hanging = {.table = table,
                              .paths = {.profile = profile, .table = table, .parts = parts}};
    for (size_t i = 0; i < series_count; i++)
        gather(&hanging, &table->series.items[series[i]], column == NO_ID ? 0 : column);
    struct visit *visits = hanging.visits.items;
    if (!visits)
        return;
    double all_time = 0;
    for (size_t i = 0; i < hanging.visits.count; i++) {
        region_paths_survey(&hanging.paths, visits[i].node, visits[i].time);
        all_time += visits[i].time;
    }
    region_paths_settle(&hanging.paths);
    for (size_t i = 0; i < hanging.visits.count; i++)
        if (region_paths_rewrite(&hanging.paths, visits[i].node)) {
            visits[i].on_worker = hanging.paths.first_body > 0;
            if (!visits[i].on_worker)
                move_starter(&hanging, &visits[i]);
        }
    for (size_t i = 0; i < hanging.visits.count; i++)
        if (visits[i].on_worker && region_paths_rewrite(&hanging.paths, visits[i].node))
            move_worker(&hanging, &visits[i]);
    for (size_t i = 0; i < series_count; i++)
        move_cells(&hanging, &table->series.items[series[i]]);
    if (stacks->entries)
        move_entries(&hanging, stacks->entries);
    if (stacks->instructions)
        move_entries(&hanging, stacks->instructions);
    bool of_heap = is_of_heap(profile->metrics.items[table->columns.items[0].metric].meaning);
    if (!of_heap && hanging.guessed_time > NOTABLE_GUESS * all_time)
        profile_warn(profile, "Some parallel regions have several callers. The workers' time is "
                              "shared among those as the starting thread's is.");
}
