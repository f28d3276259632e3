#include "runtime/python/frames.h"

#include "runtime/unwind/hash.h"
#include "runtime/unwind/reader.h"

enum {
    WORD = sizeof(uintptr_t),
    CODE_UNIT = 2,
    FIRST_ENTRY_OWNER = 3, // frames with such an owner mark where native code called Python
    REFERENCE_TAGS = 3,
    MOST_STEPS = 4 * ARENA_MAX_DEPTH,
};

static const struct python_offsets *offsets_of(const struct python_walk *walk) {
    return &walk->reader.python->offsets;
}

static bool is_full(const struct python_walk *walk) {
    return walk->count == ARENA_MAX_DEPTH;
}

// A field of a thread state or a frame, and what follows it within its word; 0 when unreadable.
static uintptr_t field(struct python_walk *walk, uintptr_t object, uint32_t offset) {
    uintptr_t address = (object + offset) & -(uintptr_t)WORD, word = 0;
    uintptr_t page = address - address % PYTHON_PAGE;
    if (!walk->window || range_holds(walk->stack, address)) {
        word = python_word(&walk->reader, address);
    } else {
        if (page != walk->window_address)
            walk->window_address = copy_checked(walk->window, page, PYTHON_PAGE) ? page : 0;
        if (walk->window_address)
            __builtin_memcpy(&word, walk->window + (address - page), sizeof word);
    }
    return word >> 8 * (offset % WORD);
}

// Before 3.11 frames are objects, which a shutdown leaves alone.
static uintptr_t frame_field(struct python_walk *walk, uintptr_t frame, uint32_t offset) {
    return walk->reader.python->facts.minor < 11 ? python_word(&walk->reader, frame + offset)
                                                 : field(walk, frame, offset);
}

static uint32_t instruction_of(struct python_walk *walk, uintptr_t frame, uintptr_t code) {
    const struct python_offsets *at = offsets_of(walk);
    uintptr_t place = frame_field(walk, frame, at->frame.instruction);
    unsigned minor = walk->reader.python->facts.minor;
    if (minor < 11) {
        uint32_t index = (uint32_t)place / (minor == 9 ? CODE_UNIT : 1);
        return (int32_t)place < 0       ? PYTHON_ENTERING
               : index < PYTHON_NO_LINE ? index
                                        : PYTHON_NO_LINE;
    }
    uintptr_t start = code + at->code.bytecode;
    uint32_t copy =
        at->frame.bytecode_copy ? (uint32_t)field(walk, frame, at->frame.bytecode_copy) : 0;
    if (copy) { // a thread's own, in an array that starts with its length
        uintptr_t copies = python_word(&walk->reader, code + at->code.bytecode_copies);
        start = python_word(&walk->reader, copies + WORD * (1 + (uintptr_t)copy));
    }
    if (place == start - CODE_UNIT)
        return PYTHON_ENTERING;
    uintptr_t index = (place - start) / CODE_UNIT;
    bool is_inside = index < python_word(&walk->reader, code + at->object.size);
    return is_inside && index < PYTHON_NO_LINE ? (uint32_t)index : PYTHON_NO_LINE;
}

static const struct python_known_code *know_code(struct python_walk *walk, uintptr_t object) {
    struct python_known_code *known = &walk->recent[mix_word(0, object) % PYTHON_RECENT_CODES];
    if (object && known->object == object)
        return known;
    struct python_code code;
    if (!python_read_code(&walk->reader, object, &code))
        return NULL;
    // From 3.13 on, a frame of such code stands between a class's caller and its __init__.
    bool is_glue = code.name == code.file && code.first_line == 0;
    arena_ref record = is_glue ? 0 : python_code_record(&walk->reader, &code);
    if (!is_glue && !record)
        return NULL;
    *known = (struct python_known_code){object, record};
    return known;
}

static bool add_call(struct python_walk *walk, uintptr_t frame, uintptr_t anchor) {
    uintptr_t code =
        frame_field(walk, frame, offsets_of(walk)->frame.code) & ~(uintptr_t)REFERENCE_TAGS;
    const struct python_known_code *known = know_code(walk, code);
    if (known && known->record)
        walk->calls[walk->count++] = (struct python_call){
            python_frame(known->record, instruction_of(walk, frame, code)), anchor};
    return known;
}

static bool is_entry(struct python_walk *walk, uintptr_t frame) {
    return (uint8_t)field(walk, frame, offsets_of(walk)->frame.owner) >= FIRST_ENTRY_OWNER;
}

// 3.9 and 3.10.
static bool follow_objects(struct python_walk *walk, uintptr_t frame) {
    for (size_t steps = 0; frame && !is_full(walk); steps++) {
        if (steps == MOST_STEPS || !add_call(walk, frame, 0))
            return false;
        frame = frame_field(walk, frame, offsets_of(walk)->frame.previous);
    }
    return true;
}

// 3.10 has a cframe on the native stack for each call. The innermost may have just one of the two.
static void pair_with_cframes(struct python_walk *walk, size_t first, uintptr_t innermost) {
    uint32_t to_previous = offsets_of(walk)->cframe.previous;
    size_t anchors = 0, calls = walk->count - first;
    for (uintptr_t cframe = innermost;
         anchors < MOST_STEPS && (cframe = field(walk, cframe, to_previous));)
        anchors++; // but for the last, which is part of the thread state
    uintptr_t cframe = innermost;
    for (; anchors > calls && !is_full(walk); anchors--)
        cframe = field(walk, cframe, to_previous);
    for (size_t i = 0; i < calls && anchors; i++) {
        walk->calls[first + i].anchor = cframe;
        if (calls - i <= anchors)
            cframe = field(walk, cframe, to_previous);
    }
}

// 3.11 and 3.12: a cframe on the native stack runs the frames up to those of the next.
static bool follow_cframes(struct python_walk *walk, uintptr_t cframe) {
    const struct python_offsets *at = offsets_of(walk);
    uintptr_t frame = field(walk, cframe, at->cframe.frame);
    for (size_t steps = 0; frame && steps < MOST_STEPS; steps++) {
        uintptr_t outer = field(walk, cframe, at->cframe.previous);
        uintptr_t end = field(walk, outer, at->cframe.frame);
        for (; outer && frame != end; frame = field(walk, frame, at->frame.previous)) {
            if (is_full(walk))
                return true;
            // The innermost frame may have let go of its code.
            bool is_sound = is_entry(walk, frame) || add_call(walk, frame, cframe) || steps == 0;
            if (!frame || !is_sound || ++steps >= MOST_STEPS)
                return false;
        }
        cframe = outer;
        if (!cframe)
            break;
    }
    return !frame;
}

// From 3.13 on, an entry frame on the native stack follows the frames that run there.
static bool follow_entries(struct python_walk *walk, uintptr_t frame) {
    size_t anchored = walk->count;
    for (size_t steps = 0; frame && !is_full(walk); steps++) {
        if (steps == MOST_STEPS)
            return false;
        if (is_entry(walk, frame))
            while (anchored < walk->count)
                walk->calls[anchored++].anchor = frame;
        else if (!add_call(walk, frame, 0))
            return false;
        frame = field(walk, frame, offsets_of(walk)->frame.previous);
    }
    return anchored == walk->count || is_full(walk);
}

void python_list_calls(struct python_walk *walk, uintptr_t state) {
    const struct python_offsets *at = offsets_of(walk);
    unsigned minor = walk->reader.python->facts.minor;
    uintptr_t frame = at->thread.frame ? field(walk, state, at->thread.frame) : 0;
    uintptr_t cframe = at->thread.cframe ? field(walk, state, at->thread.cframe) : 0;
    size_t first = walk->count;
    bool whole;
    if (minor >= 13) {
        whole = follow_entries(walk, frame);
    } else if (minor >= 11) {
        whole = follow_cframes(walk, cframe);
        if (!whole) { // the innermost is in use before it is filled in
            walk->count = first;
            whole = follow_cframes(walk, field(walk, cframe, at->cframe.previous));
        }
    } else {
        whole = follow_objects(walk, frame);
        if (cframe)
            pair_with_cframes(walk, first, cframe);
    }
    if (!whole)
        walk->count = first;
}

uintptr_t python_innermost_frame(struct python_reader *reader, uintptr_t state) {
    const struct python_offsets *at = &reader->python->offsets;
    if (at->thread.frame)
        return python_word(reader, state + at->thread.frame);
    return python_word(reader, python_word(reader, state + at->thread.cframe) + at->cframe.frame);
}

static uintptr_t reference_at(struct python_reader *reader, uintptr_t address) {
    return python_word(reader, address) & ~(uintptr_t)REFERENCE_TAGS;
}

uintptr_t python_first_argument(struct python_reader *reader, uintptr_t frame) {
    return reference_at(reader, frame + reader->python->offsets.frame.locals);
}

uintptr_t python_code_of(struct python_reader *reader, uintptr_t frame) {
    return reference_at(reader, frame + reader->python->offsets.frame.code);
}
