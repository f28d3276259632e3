#include "analysis/listings/stacks.h"

#include "analysis/engine/groups.h"
#include "analysis/engine/spread.h"

#include <math.h>
#include <string.h>

// Leaves room to add two weights without overflow.
#define LARGEST_WEIGHT 4e18

struct builder {
    struct stacks *stacks;
    bool by_line;
    struct id_map function_ids, step_ids;
};

static uint32_t function_of_frame(struct builder *builder, struct frame frame) {
    struct stacks *stacks = builder->stacks;
    const struct profile *profile = stacks->query->profile;
    const struct function *function = &profile->functions.items[frame.function];
    uint32_t id =
        id_map_intern(&builder->function_ids, frame.function, (uint32_t)stacks->functions.count);
    if (id == stacks->functions.count)
        VECTOR_PUSH(stacks->functions,
                    (struct stack_function){query_name(stacks->query, function),
                                            text_of(profile, function->full_name ?: function->name),
                                            function->file, function->module});
    if (stacks->functions.items[id].file == NO_TEXT)
        stacks->functions.items[id].file = frame.file;
    return id;
}

static uint32_t step_below(struct builder *builder, uint32_t parent, uint32_t frame_id) {
    struct stacks *stacks = builder->stacks;
    struct frame frame = stacks->query->profile->frames.items[frame_id];
    uint64_t key = id_pair(parent, builder->by_line ? frame_id : frame.function);
    uint32_t id = id_map_intern(&builder->step_ids, key, (uint32_t)stacks->steps.count);
    if (id < stacks->steps.count)
        return id;
    struct stack_step step = {.parent = parent, .function = function_of_frame(builder, frame)};
    if (builder->by_line) {
        step.file = frame.file;
        step.line = frame.line;
        step.inlined = frame.flags & FRAME_INLINED;
    }
    VECTOR_PUSH(stacks->steps, step);
    return id;
}

static void follow_tree(struct builder *builder) {
    struct stacks *stacks = builder->stacks;
    const struct table *table = stacks->query->table;
    AUTO(listing_free) struct listing listing;
    AUTO(groups_free) struct groups groups;
    listing_start(&listing, stacks->query);
    groups_assign(&groups, stacks->query, false, &listing);
    AUTO_FREE uint32_t *own = allocate(table->nodes.count, sizeof *own);
    AUTO_FREE uint32_t *nearest = allocate(table->nodes.count, sizeof *nearest);
    own[ROOT_NODE] = nearest[ROOT_NODE] = NO_ID;
    for (size_t i = 1; i < table->nodes.count; i++) {
        struct node node = table->nodes.items[i];
        bool is_step = groups.of_node[i] != NO_ID;
        own[i] = is_step ? step_below(builder, nearest[node.parent], node.frame) : NO_ID;
        nearest[i] = is_step ? own[i] : nearest[node.parent];
    }
    plan_by_steps(&stacks->plan, stacks->query, own, stacks->steps.count);
    VECTOR_PUSH(stacks->steps, (struct stack_step){.parent = NO_ID,
                                                   .function = (uint32_t)stacks->functions.count});
    VECTOR_PUSH(stacks->functions,
                (struct stack_function){groups.outside.name, groups.outside.name, NO_TEXT, NO_ID});
}

static void follow_graph(struct builder *builder) {
    struct plan *plan = &builder->stacks->plan;
    const struct table *table = builder->stacks->query->table;
    plan_start(plan, builder->stacks->query);
    for (size_t i = 1; i < table->nodes.count; i++) {
        struct node node = table->nodes.items[i];
        uint32_t step = step_below(builder, plan->total_row[node.parent], node.frame);
        plan->total_row[i] = plan->calls_row[i] = step;
        plan->self_row[i] = node.parent == ROOT_NODE ? step : NO_ID;
    }
    plan->row_count = builder->stacks->steps.count;
}

// Other tools know a function by its name alone.
static void tell_overloads_apart(struct stacks *stacks) {
    AUTO(dictionary_free) struct dictionary names = {0};
    AUTO_FREE uint32_t *name_of = allocate(stacks->functions.count, sizeof *name_of);
    AUTO_FREE uint32_t *uses = allocate(stacks->functions.count, sizeof *uses);
    for (size_t i = 0; i < stacks->functions.count; i++) {
        const char *name = stacks->functions.items[i].name;
        name_of[i] = dictionary_intern(&names, name, strlen(name));
        uses[name_of[i]]++;
    }
    for (size_t i = 0; i < stacks->functions.count; i++)
        if (uses[name_of[i]] > 1)
            stacks->functions.items[i].name = stacks->functions.items[i].full_name;
}

void stacks_open(struct stacks *stacks, const struct query *query, bool by_line) {
    *stacks = (struct stacks){.query = query};
    struct builder builder = {.stacks = stacks, .by_line = by_line};
    (query->table->shape == SHAPE_GRAPH ? follow_graph : follow_tree)(&builder);
    tell_overloads_apart(stacks);
    id_map_free(&builder.function_ids);
    id_map_free(&builder.step_ids);
}

void stacks_close(struct stacks *stacks) {
    VECTOR_FREE(stacks->functions);
    VECTOR_FREE(stacks->steps);
    VECTOR_FREE(stacks->latest);
    plan_free(&stacks->plan);
}

const uint32_t *stacks_path(struct stacks *stacks, uint32_t step, size_t *depth) {
    *depth = 0;
    for (uint32_t at = step; at != NO_ID; at = stacks->steps.items[at].parent)
        ++*depth;
    VECTOR_RESERVE(stacks->latest, *depth);
    for (size_t i = *depth; i--; step = stacks->steps.items[step].parent)
        stacks->latest.items[i] = step;
    return stacks->latest.items;
}

// What rounding takes from one step goes to the next, so that many small values are not lost.
static int64_t whole_weight(struct weights *weights, struct weighing weighing, double value,
                            double *carried) {
    value *= weighing.per_unit;
    weights->unknown += isnan(value) != 0;
    if (isnan(value) || value == 0)
        return 0;
    weights->known++;
    if ((value < 0 && !weighing.allow_negative) || fabs(value) > LARGEST_WEIGHT) {
        weights->left_out++;
        return 0;
    }
    if (fabs(value - round(value)) < 1e-6)
        return llround(value);
    double weight = floor(value + *carried + 0.5);
    *carried += value - weight;
    weights->rounded = true;
    return (int64_t)weight;
}

struct weights stacks_weigh(const struct stacks *stacks, struct weighing weighing) {
    size_t count = stacks->steps.count;
    bool is_graph = stacks->query->table->shape == SHAPE_GRAPH;
    AUTO(column_spread_free)
    struct column_spread spread = spread_of_column(stacks->query, &stacks->plan, weighing.column);
    struct weights weights = {.self = allocate(count, sizeof(int64_t)),
                              .total = allocate(count, sizeof(int64_t)),
                              .whole = spread_reduce(&spread.whole, weighing.statistic) *
                                       weighing.per_unit};
    double carried = 0, magnitude = 0;
    for (size_t i = count; i--;) {
        uint32_t parent = stacks->steps.items[i].parent;
        if (is_graph && parent != NO_ID) {
            double alone = 0, total = reduced_total(&spread, i, weighing.statistic);
            weights.total[i] = whole_weight(&weights, weighing, total, &alone);
            continue;
        }
        double self = reduced_self(&spread, i, weighing.statistic);
        int64_t weight = whole_weight(&weights, weighing, self, &carried);
        if (magnitude + fabs((double)weight) > 2 * LARGEST_WEIGHT) {
            weights.left_out++;
            weight = 0;
        }
        magnitude += fabs((double)weight);
        weights.self[i] = weight;
        weights.total[i] += weight;
        weights.sum += weight;
        if (parent != NO_ID)
            weights.total[parent] += weights.total[i];
    }
    return weights;
}

void weights_free(struct weights *weights) {
    free(weights->self);
    free(weights->total);
}

double stacks_frames(const struct stacks *stacks, const int64_t *weights) {
    AUTO_FREE uint32_t *depths = allocate(stacks->steps.count, sizeof *depths);
    double frames = 0;
    for (size_t i = 0; i < stacks->steps.count; i++) {
        uint32_t parent = stacks->steps.items[i].parent;
        depths[i] = parent == NO_ID ? 1 : depths[parent] + 1;
        frames += weights[i] ? depths[i] : 0;
    }
    return frames;
}

uint32_t *stacks_recursion_levels(const struct stacks *stacks) {
    const struct stack_step *steps = stacks->steps.items;
    uint32_t count = (uint32_t)stacks->steps.count;
    // Links hold ids plus one, so that zero is none, and NO_ID's children are the outermost steps.
    AUTO_FREE uint32_t *first_child = allocate(count + 1, sizeof *first_child);
    AUTO_FREE uint32_t *next_sibling = allocate(count, sizeof *next_sibling);
    for (uint32_t i = 0; i < count; i++) {
        next_sibling[i] = first_child[steps[i].parent + 1];
        first_child[steps[i].parent + 1] = i + 1;
    }
    uint32_t *levels = allocate(count, sizeof *levels);
    AUTO_FREE uint32_t *open = allocate(stacks->functions.count, sizeof *open);
    for (uint32_t link = first_child[0]; link;) {
        uint32_t step = link - 1;
        levels[step] = ++open[steps[step].function];
        for (link = first_child[link]; !link && step != NO_ID; step = steps[step].parent) {
            open[steps[step].function]--;
            link = next_sibling[step];
        }
    }
    return levels;
}
