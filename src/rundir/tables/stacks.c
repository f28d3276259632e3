#include "rundir/tables/stacks.h"

#include "base/text.h"
#include "names/python.h"
#include "names/regions.h"
#include "rundir/tables/python_code.h"
#include "symbols/binary.h"
#include "symbols/elf_file.h"
#include "symbols/functions.h"
#include "symbols/generated.h"
#include "symbols/instructions.h"

struct stack_module {
    struct binary *binary; // NULL for code that belongs to no file
    bool is_runtime, is_openmp;
    enum python_part python_part;
};

static enum python_part part_of(const struct arena_python *python,
                                const struct arena_module *module) {
    if (!python || python->support != PYTHON_SUPPORTED)
        return PYTHON_PART_NONE;
    return python_part_of(text_base_name(module->path),
                          module->start <= python->address && python->address < module->end);
}

static struct stack_module open_module(struct stacks *stacks, const struct arena_module *module) {
    AUTO_FREE char *build_id = build_id_text(module->build_id, module->build_id_size);
    struct binary_identity identity = {.path = module->path,
                                       .build_id = build_id,
                                       .size = module->file_size,
                                       .modified_ns = module->file_mtime_ns};
    return (struct stack_module){symbolizer_open(stacks->symbolizer, identity),
                                 text_starts_with(text_base_name(module->path), "libnestprof"),
                                 is_openmp_runtime("", text_base_name(module->path)),
                                 part_of(stacks->file->python, module)};
}

static void open_modules(struct stacks *stacks) {
    stacks->generated = (struct generated_code){.profile = stacks->profile,
                                                .symbolizer = stacks->symbolizer,
                                                .file = stacks->generated.file ?: stacks->file};
    stacks->first_paths =
        allocate(stacks->file->size / sizeof(struct arena_node) + 1, sizeof *stacks->first_paths);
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

static bool is_generated(uint64_t frame) {
    return !arena_frame_module(frame) || arena_frame_module(frame) == GENERATED_MODULE;
}

static struct frame_chain resolve_native(struct stacks *stacks, uint64_t frame) {
    return is_generated(frame)
               ? generated_code_resolve(&stacks->generated, frame)
               : symbolizer_resolve(stacks->symbolizer, module_of(stacks, frame).binary,
                                    arena_frame_address(frame));
}

static bool is_wrapper(struct stacks *stacks, uint64_t frame) {
    return is_generated(frame)
               ? generated_code_is_wrapper(&stacks->generated, frame)
               : generated_is_wrapper(module_of(stacks, frame).binary, arena_frame_address(frame));
}

// A frame without a line, if the symbol shows that it will be folded away; else NO_ID. To decode
// the interpreter's debug information for such frames would take ten times as long as Python's
// start.
static uint32_t folded_frame(struct stacks *stacks, struct stack_module module, uint64_t frame) {
    if (!module.binary || module.python_part != PYTHON_PART_INTERPRETER)
        return NO_ID;
    binary_load(module.binary);
    const char *symbol = module.binary->debug_info
                             ? binary_symbol(module.binary, arena_frame_address(frame)).name
                             : NULL;
    if (!symbol)
        return NO_ID;
    struct profile *profile = stacks->profile;
    uint32_t function = function_named(module.binary, symbol);
    const char *name = text_of(profile, profile->functions.items[function].name);
    return python_routine_of(name) == PYTHON_RUNS_CODE
               ? profile_frame(profile, (struct frame){.function = function})
               : NO_ID;
}

// A generated function takes the place of its own wrapper.
static void descend(struct stacks *stacks, struct folded_path *path, uint64_t call,
                    uint64_t frame) {
    struct stack_module module = module_of(stacks, frame);
    uint32_t folded = folded_frame(stacks, module, frame);
    if (folded != NO_ID) {
        folded_path_add_native(path, folded, module.python_part);
        return;
    }
    bool after_wrapper = call && path->node != path->top && is_wrapper(stacks, call);
    struct frame_chain chain = resolve_native(stacks, frame);
    struct node last = stacks->table->nodes.items[path->node];
    if (after_wrapper &&
        function_of(stacks->profile, last.frame) == function_of(stacks->profile, chain.frames[0]))
        path->node = last.parent;
    for (size_t i = 0; i < chain.count; i++)
        folded_path_add_native(path, chain.frames[i], module.python_part);
}

static uint32_t resolve_python(struct stacks *stacks, uint64_t frame) {
    uint32_t known = id_map_find(&stacks->python_frames, frame);
    return known != NO_ID ? known
                          : id_map_intern(&stacks->python_frames, frame,
                                          python_code_frame(stacks->profile, stacks->symbolizer,
                                                            stacks->file, frame));
}

// A function that ends in a jump to the OpenMP runtime has no frame, but its caller's call tells.
static void enter(struct stacks *stacks, struct folded_path *path, const struct arena_node *at) {
    if (arena_frame_is_python(at->frame)) {
        folded_path_add_python(path, resolve_python(stacks, at->frame));
        return;
    }
    uint64_t call = at->parent ? arena_node_at(stacks->file, at->parent)->frame : 0;
    struct stack_module caller = module_of(stacks, call);
    uint64_t callee = module_of(stacks, at->frame).is_openmp && caller.binary &&
                              !caller.is_openmp && !caller.is_runtime
                          ? symbolizer_callee(caller.binary, arena_frame_address(call))
                          : 0;
    if (callee)
        folded_path_add_native(
            path, symbolizer_resolve(stacks->symbolizer, caller.binary, callee).frames[0],
            caller.python_part);
    descend(stacks, path, call, at->frame);
}

// Most nodes are under one top alone, and those are found without waiting for a map's memory.
static uint32_t *first_path(const struct stacks *stacks, arena_ref ref) {
    return &stacks->first_paths[ref / sizeof(struct arena_node)];
}

static uint32_t find_path(const struct stacks *stacks, uint32_t top, arena_ref ref) {
    uint32_t first = *first_path(stacks, ref) - 1;
    return first == NO_ID || stacks->paths.items[first].top == top
               ? first
               : id_map_find(&stacks->later_paths, id_pair(top, ref));
}

static void keep_path(struct stacks *stacks, arena_ref ref, struct folded_path path) {
    uint32_t *first = first_path(stacks, ref), id = (uint32_t)stacks->paths.count;
    if (*first)
        id_map_intern(&stacks->later_paths, id_pair(path.top, ref), id);
    else
        *first = id + 1;
    VECTOR_PUSH(stacks->paths, path);
}

// The runtime's thread trampoline and wrappers are left out, so paths are those of the program.
static struct folded_path place_callers(struct stacks *stacks, uint32_t top, arena_ref ref) {
    uint32_t known = NO_ID;
    while (ref && (known = find_path(stacks, top, ref)) == NO_ID) {
        VECTOR_PUSH(stacks->pending, ref);
        ref = arena_node_at(stacks->file, ref)->parent;
    }
    struct folded_path path = {
        .profile = stacks->profile, .table = stacks->table, .top = top, .node = top};
    if (ref)
        path = stacks->paths.items[known];
    while (stacks->pending.count) {
        ref = stacks->pending.items[--stacks->pending.count];
        const struct arena_node *at = arena_node_at(stacks->file, ref);
        if (!module_of(stacks, at->frame).is_runtime)
            enter(stacks, &path, at);
        keep_path(stacks, ref, path);
    }
    return path;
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
    struct folded_path path = place_callers(stacks, top, leaf->parent);
    if (module_of(stacks, leaf->frame).is_runtime)
        return folded_path_end_in_runtime(path);
    enter(stacks, &path, leaf);
    return folded_path_end(path);
}

uint32_t stacks_place_callers(struct stacks *stacks, uint32_t top, arena_ref leaf) {
    if (!stacks->modules.count)
        open_modules(stacks);
    return folded_path_end(place_callers(stacks, top, leaf));
}

uint32_t stacks_frame_at(struct stacks *stacks, uint64_t frame) {
    if (!stacks->modules.count)
        open_modules(stacks);
    struct frame_chain chain = resolve_native(stacks, frame);
    return chain.frames[chain.count - 1];
}

uint32_t stacks_function_at(struct stacks *stacks, uint64_t frame) {
    struct profile *profile = stacks->profile;
    uint32_t with_line = stacks_frame_at(stacks, frame);
    uint32_t function = profile->frames.items[with_line].function;
    return profile_frame(profile, (struct frame){.function = function});
}

uint32_t stacks_instruction(struct stacks *stacks, const struct arena_tally *tally, uint32_t node) {
    if (!tally->leaf || node == ROOT_NODE)
        return NO_ID;
    uint64_t frame = arena_node_at(stacks->file, tally->leaf)->frame;
    if (arena_frame_is_python(frame) || is_generated(frame))
        return NO_ID;
    struct binary *binary = module_of(stacks, frame).binary;
    uint32_t module = function_of(stacks->profile, stacks->table->nodes.items[node].frame)->module;
    return binary && module != NO_ID && module == binary->module
               ? instruction_before(binary, arena_frame_address(frame))
               : NO_ID;
}

void stacks_free(struct stacks *stacks) {
    VECTOR_FREE(stacks->modules);
    generated_code_free(&stacks->generated);
    VECTOR_FREE(stacks->pending);
    VECTOR_FREE(stacks->paths);
    free(stacks->first_paths);
    stacks->first_paths = NULL;
    id_map_free(&stacks->later_paths);
    id_map_free(&stacks->python_frames);
}
