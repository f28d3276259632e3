#include "model/states.h"

#include <string.h>

static const char *state_name(enum state state) {
    static const char *const names[STATE_COUNT] = {[STATE_NONE] = "",
                                                   [STATE_SYSTEM] = "[system]",
                                                   [STATE_PAGE_FAULTS] = "[page faults]",
                                                   [STATE_FILE_SYSTEM] = "[file system]",
                                                   [STATE_LOCK] = "[lock]",
                                                   [STATE_FILE] = "[file]",
                                                   [STATE_PIPE] = "[pipe]",
                                                   [STATE_SLEEP] = "[sleep]",
                                                   [STATE_CHILD] = "[child]",
                                                   [STATE_CORE] = "[core]",
                                                   [STATE_BLOCKED] = "[blocked]"};
    return names[state];
}

uint32_t state_frame(struct profile *profile, enum state state) {
    return profile_named_frame(profile, KIND_STATE, state_name(state));
}

static uint32_t rounded_size(uint64_t size) {
    const uint64_t largest = UINT64_C(1) << 31; // the kernel moves no more in one call
    if (size <= 4096 || size >= largest)
        return (uint32_t)(size < largest ? size : largest);
    uint64_t step = UINT64_C(1) << (61 - __builtin_clzll(size));
    return (uint32_t)((size + step / 2) / step * step);
}

uint32_t file_frame(struct profile *profile, const char *path, uint64_t request_size) {
    struct function file = {
        .name = profile_text(profile, path), .module = NO_ID, .kind = KIND_FILE};
    return profile_frame(profile, (struct frame){.function = profile_function(profile, file),
                                                 .line = rounded_size(request_size)});
}

enum state state_of_frame(const struct profile *profile, uint32_t frame) {
    if (frame == NO_ID || function_of(profile, frame)->kind != KIND_STATE)
        return STATE_NONE;
    const char *name = frame_name(profile, frame);
    for (enum state state = STATE_SYSTEM; state < STATE_COUNT; state++)
        if (!strcmp(name, state_name(state)))
            return state;
    return STATE_BLOCKED;
}

enum state state_of_node(const struct profile *profile, const struct table *table, uint32_t node) {
    const struct node *at = &table->nodes.items[node];
    if (node != ROOT_NODE && function_of(profile, at->frame)->kind == KIND_FILE)
        at = &table->nodes.items[at->parent];
    return state_of_frame(profile, at->frame);
}

uint32_t node_above_states(const struct profile *profile, const struct table *table,
                           uint32_t node) {
    while (node != ROOT_NODE &&
           is_state_or_file(function_of(profile, table->nodes.items[node].frame)->kind))
        node = table->nodes.items[node].parent;
    return node;
}

bool profile_has_states(const struct profile *profile) {
    uint32_t wall = profile_metric_for(profile, MEANING_WALL_TIME);
    return wall != NO_ID && profile->metrics.items[wall].flags & METRIC_HAS_STATES;
}
