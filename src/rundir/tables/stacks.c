#include "rundir/tables/stacks.h"

#include "base/text.h"
#include "names/regions.h"

#include <stdio.h>

struct stack_module {
    struct binary *binary; // NULL for code that belongs to no file
    bool is_runtime, is_openmp;
};

static struct stack_module open_module(struct stacks *stacks, const struct arena_module *module) {
    char build_id[2 * sizeof module->build_id + 1] = "";
    for (size_t i = 0; i < module->build_id_size; i++)
        snprintf(build_id + 2 * i, 3, "%02x", module->build_id[i]);
    struct binary_identity identity = {.path = module->path,
                                       .build_id = build_id,
                                       .size = module->file_size,
                                       .modified_ns = module->file_mtime_ns};
    return (struct stack_module){symbolizer_open(stacks->symbolizer, identity),
                                 text_starts_with(text_base_name(module->path), "libnestprof"),
                                 is_openmp_runtime("", text_base_name(module->path))};
}

static void open_modules(struct stacks *stacks) {
    VECTOR_PUSH(stacks->modules, (struct stack_module){0});
    for (size_t i = 0; i < stacks->file->modules.count; i++) {
        const struct arena_module *module = stacks->file->modules.items[i];
        while (stacks->modules.count <= module->id)
            VECTOR_PUSH(stacks->modules, (struct stack_module){0});
        stacks->modules.items[module->id] = open_module(stacks, module);
    }
}

static struct stack_module module_of(const struct stacks *stacks, uint64_t frame) {
    uint16_t id = arena_frame_module(frame);
    return stacks->modules.items[id < stacks->modules.count ? id : 0];
}

static uint32_t descend(struct stacks *stacks, uint32_t node, uint64_t frame) {
    struct frame_chain chain = symbolizer_resolve(
        stacks->symbolizer, module_of(stacks, frame).binary, arena_frame_address(frame));
    for (size_t i = 0; i < chain.count; i++)
        node = table_child(stacks->table, node, chain.frames[i]);
    return node;
}

// A function that ends in a jump to the OpenMP runtime has no frame, but its caller's call tells.
static uint32_t enter(struct stacks *stacks, uint32_t node, const struct arena_node *at) {
    uint64_t call = at->parent ? arena_node_at(stacks->file, at->parent)->frame : 0;
    struct stack_module caller = module_of(stacks, call);
    uint64_t callee = module_of(stacks, at->frame).is_openmp && caller.binary &&
                              !caller.is_openmp && !caller.is_runtime
                          ? symbolizer_callee(caller.binary, arena_frame_address(call))
                          : 0;
    if (callee)
        node = table_child(stacks->table, node,
                           symbolizer_resolve(stacks->symbolizer, caller.binary, callee).frames[0]);
    return descend(stacks, node, at->frame);
}

// The runtime's thread trampoline and wrappers are left out, so paths are those of the program.
static uint32_t place_callers(struct stacks *stacks, uint32_t top, arena_ref ref) {
    uint32_t node = NO_ID;
    while (ref && (node = id_map_find(&stacks->callers, id_pair(top, ref))) == NO_ID) {
        VECTOR_PUSH(stacks->pending, ref);
        ref = arena_node_at(stacks->file, ref)->parent;
    }
    if (!ref)
        node = top;
    while (stacks->pending.count) {
        ref = stacks->pending.items[--stacks->pending.count];
        const struct arena_node *at = arena_node_at(stacks->file, ref);
        if (!module_of(stacks, at->frame).is_runtime)
            node = enter(stacks, node, at);
        id_map_intern(&stacks->callers, id_pair(top, ref), node);
    }
    return node;
}

uint32_t stacks_place(struct stacks *stacks, uint32_t top, const struct arena_tally *tally) {
    if (!stacks->modules.count)
        open_modules(stacks);
    if (tally->walk != ARENA_WALK_WHOLE || !tally->leaf) {
        const char *loss = tally->walk == ARENA_WALK_TRUNCATED ? "[truncated]"
                           : tally->walk == ARENA_WALK_NO_ROOM ? "[overflow]"
                                                               : "[broken stack]";
        top =
            table_child(stacks->table, top, profile_named_frame(stacks->profile, KIND_LOSS, loss));
    }
    if (!tally->leaf)
        return top;
    const struct arena_node *leaf = arena_node_at(stacks->file, tally->leaf);
    uint32_t caller = place_callers(stacks, top, leaf->parent);
    if (!module_of(stacks, leaf->frame).is_runtime)
        return enter(stacks, caller, leaf);
    return table_child(stacks->table, caller,
                       profile_named_frame(stacks->profile, KIND_FUNCTION, OWN_FUNCTION));
}

uint32_t stacks_place_callers(struct stacks *stacks, uint32_t top, arena_ref leaf) {
    if (!stacks->modules.count)
        open_modules(stacks);
    return place_callers(stacks, top, leaf);
}

uint32_t stacks_function_at(struct stacks *stacks, uint64_t frame) {
    if (!stacks->modules.count)
        open_modules(stacks);
    struct frame_chain chain = symbolizer_resolve(
        stacks->symbolizer, module_of(stacks, frame).binary, arena_frame_address(frame));
    struct profile *profile = stacks->profile;
    uint32_t function = profile->frames.items[chain.frames[chain.count - 1]].function;
    return profile_frame(profile, (struct frame){.function = function});
}

void stacks_free(struct stacks *stacks) {
    VECTOR_FREE(stacks->modules);
    VECTOR_FREE(stacks->pending);
    id_map_free(&stacks->callers);
}
