#include "watcher/python.h"

#include "runtime/unwind/hash.h"
#include "watcher/memory.h"

static struct waits_file *selected_file;

void python_adopt(struct watched_python *python, uintptr_t address, struct waits_file *file) {
    if (python->is_copied || !address || !MEMORY_READ(&python->interpreter, address))
        return;
    const struct arena_python *facts = &python->interpreter.facts;
    python->is_copied = waits_file_append(file, ARENA_PYTHON, facts, sizeof *facts, NULL, 0);
}

bool python_is_in(const struct watched_python *python, const struct unwind_stack *stack) {
    return python->is_copied && python->interpreter.facts.support == PYTHON_SUPPORTED &&
           python_may_run(&python->interpreter, stack);
}

uint64_t python_position(const struct watched_python *python, const struct python_states *states) {
    const struct python_offsets *at = &python->interpreter.offsets;
    struct python_reader reader = {.python = &python->interpreter};
    uint64_t hash = 0;
    for (size_t i = 0; i < states->count; i++) {
        uintptr_t frame = python_innermost_frame(&reader, states->addresses[i]);
        for (size_t depth = 0; frame && depth < ARENA_MAX_DEPTH; depth++) {
            hash = mix_word(hash, python_code_of(&reader, frame));
            hash = mix_word(hash, (uint32_t)python_word(&reader, frame + at->frame.instruction));
            frame = python_word(&reader, frame + at->frame.previous);
        }
    }
    return hash;
}

static bool add_lines(struct python_reader *reader, const struct python_code *code,
                      arena_ref *first) {
    uint8_t bytes[PYTHON_LINES_PIECE];
    for (size_t left = code->lines_size; left;) {
        struct arena_python_lines piece = {.next = *first,
                                           .size = left < sizeof bytes ? left : sizeof bytes};
        left -= piece.size;
        if (!python_read(reader, bytes, code->lines + left, piece.size) ||
            !(*first = waits_file_append(selected_file, ARENA_PYTHON_LINES, &piece, sizeof piece,
                                         bytes, piece.size)))
            return false;
    }
    return true;
}

arena_ref python_code_record(struct python_reader *reader, const struct python_code *code) {
    arena_ref ref = id_map_find(&selected_file->codes, code->hash);
    if (ref != NO_ID)
        return ref;
    struct arena_python_code fields = {.lines = 0};
    char text[PYTHON_TEXT_SIZE];
    size_t size = python_describe_code(reader, code, &fields, text);
    if (!size || !add_lines(reader, code, &fields.lines))
        return 0;
    ref = waits_file_append(selected_file, ARENA_PYTHON_CODE, &fields, sizeof fields, text, size);
    return ref ? id_map_intern(&selected_file->codes, code->hash, ref) : 0;
}

void python_add_frames(const struct watched_python *python, const struct python_states *states,
                       struct waits_file *file, struct unwind_stack *stack) {
    static struct python_call calls[ARENA_MAX_DEPTH];
    struct python_walk walk = {.reader = {.python = &python->interpreter}, .calls = calls};
    selected_file = file;
    python_weave(&walk, states, stack);
}
