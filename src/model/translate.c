#include "model/translate.h"

text_id translate_text(struct profile *into, const struct profile *from, text_id id) {
    return profile_text(into, text_of(from, id));
}

uint32_t *translate_modules(struct profile *into, const struct profile *from) {
    uint32_t *modules = allocate(from->modules.count, sizeof *modules);
    for (size_t i = 0; i < from->modules.count; i++) {
        struct module module = from->modules.items[i];
        module.path = translate_text(into, from, module.path);
        module.build_id = translate_text(into, from, module.build_id);
        modules[i] = profile_module(into, module);
    }
    return modules;
}

uint32_t *translate_functions(struct profile *into, const struct profile *from) {
    AUTO_FREE uint32_t *modules = translate_modules(into, from);
    uint32_t *functions = allocate(from->functions.count, sizeof *functions);
    for (size_t i = 0; i < from->functions.count; i++) {
        struct function function = from->functions.items[i];
        function.name = translate_text(into, from, function.name);
        function.full_name = translate_text(into, from, function.full_name);
        function.file = translate_text(into, from, function.file);
        if (function.module != NO_ID)
            function.module = modules[function.module];
        functions[i] = profile_function(into, function);
    }
    return functions;
}

uint32_t *translate_frames(struct profile *into, const struct profile *from) {
    AUTO_FREE uint32_t *functions = translate_functions(into, from);
    uint32_t *frames = allocate(from->frames.count, sizeof *frames);
    for (size_t i = 0; i < from->frames.count; i++) {
        struct frame frame = from->frames.items[i];
        frame.function = functions[frame.function];
        frame.file = translate_text(into, from, frame.file);
        frames[i] = profile_frame(into, frame);
    }
    return frames;
}

uint32_t *translate_nodes(struct table *into, const struct table *from, const uint32_t *frames) {
    uint32_t *nodes = allocate(from->nodes.count, sizeof *nodes);
    // As long as the two trees run alike, no node needs looking up.
    bool alike = true;
    for (uint32_t id = 1; id < from->nodes.count; id++) {
        struct node node = {nodes[from->nodes.items[id].parent],
                            frames[from->nodes.items[id].frame]};
        if (alike && id == into->nodes.count)
            VECTOR_PUSH(into->nodes, node);
        alike = alike && into->nodes.items[id].parent == node.parent &&
                into->nodes.items[id].frame == node.frame;
        nodes[id] = alike ? id : table_child(into, node.parent, node.frame);
    }
    return nodes;
}

void copy_notes(struct profile *into, const struct profile *from) {
    for (size_t i = 0; i < from->notes.count; i++) {
        struct note note = from->notes.items[i];
        note.subject = translate_text(into, from, note.subject);
        note.other = translate_text(into, from, note.other);
        profile_note(into, note);
    }
}
