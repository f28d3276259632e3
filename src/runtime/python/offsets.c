// Tables up to 3.12. Later versions tell their offsets in _Py_DebugOffsets, which starts
// _PyRuntime, but each has its own order there. The tests compare both with the headers of each
// version.
#include "runtime/python/interpreter.h"

#include "runtime/unwind/reader.h"

#include <string.h>

enum {
    FIRST_TABLE = 9,
    FIRST_SELF_DESCRIBING = 13,
    DEBUG_WORDS = 96,
    LARGEST_OFFSET = 1 << 20,
    WORD = sizeof(uintptr_t),
};

#define OBJECTS(ascii_size, compact_size)                                                          \
    .object = {.type = 8, .size = 16}, .bytes_data = 32,                                           \
    .text = {.length = 16,                                                                         \
             .state = 32,                                                                          \
             .ascii_data = (ascii_size),                                                           \
             .data = (compact_size),                                                               \
             .kind_shift = 2}

static const struct python_offsets tables[FIRST_SELF_DESCRIBING - FIRST_TABLE] = {
    {
        .first_interpreter = 32,
        .interpreter = {.next = 0, .first_thread = 8},
        .thread = {.next = 8, .id = 176, .frame = 24},
        .frame = {.previous = 24, .code = 32, .instruction = 104, .locals = 360},
        .code = {.name = 112, .file = 104, .first_line = 40, .lines = 120},
        OBJECTS(48, 72),
    },
    {
        .first_interpreter = 32,
        .interpreter = {.next = 0, .first_thread = 8},
        .thread = {.next = 8, .id = 176, .frame = 24, .cframe = 48, .root_cframe = 264},
        .cframe = {.previous = 8},
        .frame = {.previous = 24, .code = 32, .instruction = 96, .locals = 352},
        .code = {.name = 112, .file = 104, .first_line = 40, .lines = 120},
        OBJECTS(48, 72),
    },
    {
        .first_interpreter = 40,
        .interpreter = {.next = 0, .first_thread = 16},
        .thread = {.next = 8, .id = 152, .cframe = 56, .root_cframe = 336},
        .cframe = {.previous = 16, .frame = 8},
        .frame = {.previous = 48, .code = 32, .instruction = 56, .locals = 72, .owner = 69},
        .code = {.name = 128, .file = 112, .first_line = 72, .lines = 136, .bytecode = 184},
        OBJECTS(48, 72),
    },
    {
        .first_interpreter = 40,
        .interpreter = {.next = 0, .first_thread = 72},
        .thread = {.next = 8, .id = 136, .cframe = 56, .root_cframe = 272},
        .cframe = {.previous = 8, .frame = 0},
        .frame = {.previous = 8, .code = 0, .instruction = 56, .locals = 72, .owner = 70},
        .code = {.name = 128, .file = 112, .first_line = 68, .lines = 136, .bytecode = 192},
        OBJECTS(40, 56),
    },
};

// Which word of _Py_DebugOffsets holds a field, or starts a group whose order is the same in all.
static const struct debug_places {
    uint8_t thread_next, thread_frame, thread_id, frame, code, object, bytes, text;
} debug_places[] = {
    {21, 23, 24, 28, 34, 44, 64, 67},
    {24, 26, 27, 31, 39, 50, 74, 77},
    {24, 26, 30, 39, 47, 58, 86, 89},
};

static bool read_debug_offsets(struct python_interpreter *python, const struct debug_places *at) {
    uint64_t words[DEBUG_WORDS];
    if (!copy_checked(words, python->runtime, sizeof words) ||
        memcmp(words, "xdebugpy", sizeof *words) != 0)
        return false;
    uint32_t all[DEBUG_WORDS];
    for (size_t i = 0; i < DEBUG_WORDS; i++)
        all[i] = (uint32_t)(words[i] % LARGEST_OFFSET);
    const uint32_t *frame = all + at->frame, *code = all + at->code, *bytes = all + at->bytes,
                   *text = all + at->text;
    python->facts.is_free_threaded = all[2] != 0;
    bool copies_bytecode = python->facts.is_free_threaded && python->facts.minor >= 14;
    python->offsets = (struct python_offsets){
        .first_interpreter = all[5],
        .interpreter = {.next = all[8], .first_thread = all[9]},
        .thread = {.next = all[at->thread_next],
                   .id = all[at->thread_id],
                   .frame = all[at->thread_frame]},
        .frame = {.previous = frame[1],
                  .code = frame[2],
                  .instruction = frame[3],
                  .locals = frame[4],
                  .owner = frame[5],
                  .bytecode_copy = copies_bytecode ? frame[7] : 0},
        .code = {.file = code[1],
                 .name = code[3],
                 .lines = code[4],
                 .first_line = code[5],
                 .bytecode = code[9],
                 .bytecode_copies = copies_bytecode ? code[10] : 0},
        .object = {.type = all[at->object + 1], .size = bytes[1]},
        .text = {.state = text[1],
                 .length = text[2],
                 .ascii_data = text[3],
                 .data = text[3] + 2 * WORD,
                 .kind_shift = copies_bytecode ? 8 : 2},
        .bytes_data = bytes[2],
    };
    // Groups that have moved, as in a release before the final one, do not agree like this.
    const struct python_offsets *found = &python->offsets;
    return found->object.size == found->object.type + WORD &&
           found->text.length == found->object.size && found->frame.owner < frame[0];
}

// A type's name and the size of its objects follow the head of an object of variable size.
static bool code_type_fits(const struct python_interpreter *python) {
    struct {
        uintptr_t name, size;
    } type;
    char name[sizeof "code"];
    uint32_t bytecode = python->offsets.code.bytecode;
    return copy_checked(&type, python->code_type + python->offsets.object.size + WORD,
                        sizeof type) &&
           copy_checked(name, type.name, sizeof name) && memcmp(name, "code", sizeof name) == 0 &&
           (python->facts.minor < 11 || type.size == bytecode);
}

bool python_find_offsets(struct python_interpreter *python) {
    size_t minor = python->facts.minor;
    if (python->facts.major != 3 || minor < FIRST_TABLE ||
        minor >= FIRST_SELF_DESCRIBING + sizeof debug_places / sizeof *debug_places)
        return false;
    if (minor < FIRST_SELF_DESCRIBING)
        python->offsets = tables[minor - FIRST_TABLE];
    else if (!read_debug_offsets(python, &debug_places[minor - FIRST_SELF_DESCRIBING]))
        return false;
    return code_type_fits(python);
}
