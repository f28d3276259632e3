#include "analysis/engine/groups.h"

#include "analysis/engine/folding.h"
#include "base/text.h"
#include "base/words.h"
#include "model/states.h"
#include "names/activity.h"
#include "names/names.h"

#include <string.h>

struct grouper {
    struct groups *groups;
    const struct query *query;
    struct listing *listing;
    bool sampled;      // timers in the paths are only the setting of stack frames
    bool lists_stages; // of a flat table, beside the rows that they hold
    struct dictionary keys;
    uint32_t *of_function; // one more than its own group, or 0 while it has none
};

static enum row_kind row_kind_of(enum function_kind kind) {
    static const enum row_kind kinds[] = {
        [KIND_FUNCTION] = ROW_FUNCTION, [KIND_TIMER] = ROW_TIMER, [KIND_STAGE] = ROW_STAGE,
        [KIND_MPI] = ROW_MPI,           [KIND_LOSS] = ROW_OTHER,  [KIND_NAMELESS] = ROW_FUNCTION,
        [KIND_STATE] = ROW_OTHER,       [KIND_FILE] = ROW_OTHER};
    return kinds[kind];
}

static struct label function_label(const struct query *query, uint32_t id) {
    const struct profile *profile = query->profile;
    const struct function *function = &profile->functions.items[id];
    struct label label = {
        .name = query_name(query, function), .function = id, .kind = row_kind_of(function->kind)};
    label.full_name = text_of(profile, function->full_name ? function->full_name : function->name);
    label.module = module_name(profile, function->module);
    if (function->file != NO_TEXT)
        label.file = text_of(profile, function->file);
    label.is_python = is_python(profile, function);
    return label;
}

static uint32_t group_with(struct grouper *grouper, const void *key, size_t size,
                           struct label label) {
    uint32_t id = dictionary_intern(&grouper->keys, key, size);
    if (id == grouper->groups->labels.count)
        VECTOR_PUSH(grouper->groups->labels, label);
    return id;
}

static uint32_t numbered_group(struct grouper *grouper, uint32_t a, uint32_t b, uint32_t c,
                               struct label label) {
    // The leading zero keeps these keys apart from names.
    uint32_t key[] = {0, a, b, c};
    return group_with(grouper, key, sizeof key, label);
}

static uint32_t named_group(struct grouper *grouper, const char *name, const char *module) {
    struct label label = {.name = name, .module = module, .function = NO_ID};
    return group_with(grouper, name, strlen(name), label);
}

static uint32_t line_group(struct grouper *grouper, struct frame frame, struct label label) {
    if (!frame.line)
        return numbered_group(grouper, frame.function, 0, 0, label);
    label.file = text_of(grouper->query->profile, frame.file);
    label.line = frame.line;
    label.name = listing_text(grouper->listing, "%s %s:%u", label.name, text_base_name(label.file),
                              frame.line);
    return numbered_group(grouper, frame.function, frame.file, frame.line, label);
}

static uint32_t class_group(struct grouper *grouper, struct label label) {
    const char *dot = label.is_python ? strrchr(label.name, '.') : NULL;
    AUTO_FREE char *scope =
        dot ? copy_bytes(label.name, (size_t)(dot - label.name)) : name_scope(label.name);
    if (dot && ends_with(scope, "<locals>"))
        *scope = 0;
    const char *name = listing_copy(grouper->listing, *scope ? scope : "[no class]");
    return named_group(grouper, name, NULL);
}

static uint32_t file_group(struct grouper *grouper, struct frame frame, struct label label) {
    const char *name = text_of(grouper->query->profile, frame.file);
    if (!*name)
        name = listing_text(grouper->listing, "[no source%s%s]", label.module ? " in " : "",
                            label.module ? label.module : "");
    return named_group(grouper, name, NULL);
}

static bool is_step(const struct grouper *grouper, struct frame frame, enum function_kind kind) {
    const struct selection *selection = grouper->query->selection;
    if (selection->grouping == BY_STAGE)
        return kind == KIND_STAGE;
    // In a flat table a stage is the heading of its rows, and not one of them.
    if (kind == KIND_STAGE && grouper->query->table->shape == SHAPE_FLAT)
        return grouper->lists_stages;
    if (selection->grouping == BY_TIMER)
        return is_timed(kind);
    if (is_timed(kind))
        return !grouper->sampled || (kind == KIND_MPI && selection->fold_mpi);
    if (!grouper->sampled)
        return selection->grouping != BY_FUNCTION;
    return !(selection->no_inline && (frame.flags & FRAME_INLINED));
}

static uint32_t group_of_frame(struct grouper *grouper, struct frame frame) {
    enum function_kind kind = grouper->query->profile->functions.items[frame.function].kind;
    if (!is_step(grouper, frame, kind))
        return NO_ID;
    uint32_t *own = &grouper->of_function[frame.function];
    if (*own)
        return *own - 1;
    struct label label = function_label(grouper->query, frame.function);
    switch (label.kind == ROW_FUNCTION ? grouper->query->selection->grouping : BY_FUNCTION) {
    case BY_LINE:
        return line_group(grouper, frame, label);
    case BY_FILE:
        return file_group(grouper, frame, label);
    case BY_CLASS:
        return class_group(grouper, label);
    case BY_MODULE:
        return named_group(grouper, label.module ? label.module : "[no module]", label.module);
    default:
        *own = numbered_group(grouper, frame.function, 0, 0, label) + 1;
        return *own - 1;
    }
}

static uint32_t group_in_stage(struct grouper *grouper, uint32_t group, uint32_t stage) {
    struct label label = grouper->groups->labels.items[group];
    if (stage == NO_ID || label.kind == ROW_STAGE)
        return group;
    const struct profile *profile = grouper->query->profile;
    label.stage = text_of(profile, profile->functions.items[stage].name);
    return numbered_group(grouper, NO_ID, group, stage, label);
}

// A flat table has no level for the caller, so that becomes part of the call's name.
static void name_calls_by_caller(struct grouper *grouper) {
    struct groups *groups = grouper->groups;
    const struct table *table = grouper->query->table;
    for (size_t i = table->nodes.count; --i > 0;) {
        uint32_t call = groups->of_node[i], caller = groups->of_node[table->nodes.items[i].parent];
        if (call == NO_ID)
            continue;
        struct label label = groups->labels.items[call];
        if (label.kind == ROW_FUNCTION)
            groups->of_node[i] = NO_ID;
        if (label.kind != ROW_MPI || caller == NO_ID ||
            groups->labels.items[caller].kind != ROW_FUNCTION)
            continue;
        label.name = label.full_name = listing_text(grouper->listing, "%s in %s", label.name,
                                                    groups->labels.items[caller].name);
        groups->of_node[i] = numbered_group(grouper, NO_ID - 1, call, caller, label);
    }
}

// Python 3.12 inlines most of these itself.
static bool is_comprehension_of(const char *name, const char *holder) {
    const char *rest = name;
    if (strcmp(holder, "<module>") != 0 && !(take_text(&rest, holder) && take_text(&rest, ".")))
        return false;
    take_text(&rest, "<locals>.");
    return !strcmp(rest, "<genexpr>") || (!strchr(rest, '.') && ends_with(rest, "comp>"));
}

static bool joins_its_caller(const struct query *query, struct node node) {
    if (!query->selection->fold_nameless || node.parent == ROOT_NODE ||
        query->table->shape != SHAPE_TREE)
        return false;
    const struct function *function = function_of(query->profile, node.frame);
    const struct function *caller =
        function_of(query->profile, query->table->nodes.items[node.parent].frame);
    if (function->module == NO_ID || function->module != caller->module)
        return false;
    if (is_python(query->profile, function))
        return is_comprehension_of(text_of(query->profile, function->name),
                                   text_of(query->profile, caller->name));
    return function->kind == KIND_NAMELESS ||
           role_of_library(module_name(query->profile, function->module)).plumbing;
}

// A state with no stack above it keeps its row.
static bool is_hidden_state(const struct query *query, struct node node) {
    if (query->selection->show_states || node.parent == ROOT_NODE ||
        !is_state_or_file(function_of(query->profile, node.frame)->kind))
        return false;
    return !is_timed(
        function_of(query->profile, query->table->nodes.items[node.parent].frame)->kind);
}

static const char *name_of_outside(const struct grouper *grouper) {
    enum grouping grouping = grouper->query->selection->grouping;
    if (grouping == BY_STAGE)
        return "[outside stages]";
    return grouping == BY_TIMER || !grouper->sampled ? OUTSIDE_TIMERS : "[no function]";
}

void groups_assign(struct groups *groups, const struct query *query, bool split_stages,
                   struct listing *listing) {
    const struct profile *profile = query->profile;
    const struct table *table = query->table;
    struct grouper grouper = {
        .groups = groups, .query = query, .listing = listing, .sampled = !query->timed};
    grouper.lists_stages = split_stages && query->selection->grouping == BY_TIMER;
    grouper.of_function = allocate(profile->functions.count, sizeof *grouper.of_function);
    *groups = (struct groups){.of_node = allocate(table->nodes.count, sizeof(uint32_t)),
                              .outside = label_of_remainder(name_of_outside(&grouper))};
    // One more than each frame's group, so that zero is NO_ID.
    AUTO_FREE uint32_t *known = allocate(profile->frames.count, sizeof *known);
    AUTO_FREE uint32_t *stage = allocate(table->nodes.count, sizeof *stage);
    AUTO_FREE bool *in_mpi = allocate(table->nodes.count, sizeof *in_mpi);
    groups->of_node[ROOT_NODE] = stage[ROOT_NODE] = NO_ID;
    for (size_t i = 1; i < table->nodes.count; i++) {
        struct node node = table->nodes.items[i];
        struct frame frame = profile->frames.items[node.frame];
        bool is_stage = profile->functions.items[frame.function].kind == KIND_STAGE;
        stage[i] = is_stage ? frame.function : stage[node.parent];
        groups->of_node[i] = NO_ID;
        bool folded = (in_mpi[node.parent] && query->selection->fold_mpi) ||
                      joins_its_caller(query, node) || is_hidden_state(query, node);
        in_mpi[i] =
            in_mpi[node.parent] || profile->functions.items[frame.function].kind == KIND_MPI;
        if (query->reach[i] == REACH_DROPPED || folded)
            continue;
        if (!known[node.frame])
            known[node.frame] = group_of_frame(&grouper, frame) + 1;
        groups->of_node[i] = known[node.frame] - 1;
        if (split_stages && !grouper.sampled && known[node.frame])
            groups->of_node[i] = group_in_stage(&grouper, groups->of_node[i], stage[i]);
    }
    if (split_stages && !grouper.sampled && query->selection->grouping == BY_CALLER)
        name_calls_by_caller(&grouper);
    groups_fold(groups, query, listing);
    free(grouper.of_function);
    dictionary_free(&grouper.keys);
}

void groups_free(struct groups *groups) {
    VECTOR_FREE(groups->labels);
    free(groups->of_node);
    free(groups->of_helper);
}
