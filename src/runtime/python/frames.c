#include "runtime/python/frames.h"

#include "runtime/unwind/hash.h"
#include "runtime/unwind/reader.h"

enum {
    WORD = sizeof(uintptr_t),
    CODE_UNIT = 2,
    FIRST_ENTRY_OWNER = 3, // frames with such an owner mark where native code called Python
    REFERENCE_TAGS = 3,
    MOST_STEPS = 4 * ARENA_MAX_DEPTH,
    // So many of the innermost frames may be stale or half built. Those beyond them are running.
    UNSETTLED_CALLS = 4,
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

static const struct python_met_code *met_before(struct python_walk *walk, uintptr_t object) {
    const struct python_trail *trail = walk->old_trail;
    for (size_t i = 0; trail && i < trail->count; i++) {
        walk->trail_position =
            walk->trail_position + 1 < trail->count ? walk->trail_position + 1 : 0;
        if (trail->codes[walk->trail_position].object == object)
            return &trail->codes[walk->trail_position];
    }
    return NULL;
}

// A running frame keeps its code alive, and the code its parts.
static void vouch_for_code(struct python_walk *walk, const struct python_met_code *met) {
    struct python_reader *reader = &walk->reader;
    const struct python_offsets *at = offsets_of(walk);
    python_vouch_for(reader, met->object);
    if (python_word(reader, met->object + at->code.name) == met->code.name &&
        python_word(reader, met->object + at->code.file) == met->code.file &&
        python_word(reader, met->object + at->code.lines) + at->bytes_data == met->code.lines) {
        python_vouch_for(reader, met->code.name);
        python_vouch_for(reader, met->code.file);
        python_vouch_for(reader, met->code.lines - at->bytes_data);
    }
}

// They have mostly left the caches since, and come back sooner side by side.
static void prefetch_trail(const struct python_trail *trail, const struct python_offsets *at) {
    for (size_t i = 0; trail && i < trail->count; i++) {
        const struct python_met_code *met = &trail->codes[i];
        const uintptr_t places[] = {met->object,
                                    met->object + at->code.first_line,
                                    met->object + at->code.lines,
                                    met->code.name + at->text.state,
                                    met->code.file + at->text.state,
                                    met->code.lines};
        for (size_t j = 0; j < sizeof places / sizeof *places; j++)
            __builtin_prefetch((const void *)places[j]);
    }
}

static const struct python_known_code *know_code(struct python_walk *walk, uintptr_t object) {
    struct python_known_code *known = &walk->recent[mix_word(0, object) % PYTHON_RECENT_CODES];
    if (object && known->object == object)
        return known;
    const struct python_met_code *met = met_before(walk, object);
    if (met && walk->count >= UNSETTLED_CALLS)
        vouch_for_code(walk, met);
    struct python_code code;
    if (!python_read_code(&walk->reader, object, &code))
        return NULL;
    // From 3.13 on, a frame of such code stands between a class's caller and its __init__.
    bool is_glue = code.name == code.file && code.first_line == 0;
    arena_ref record = met && met->code.hash == code.hash ? met->record : 0;
    if (!is_glue && !record && !(record = python_code_record(&walk->reader, &code)))
        return NULL;
    if (walk->trail && walk->trail->count < PYTHON_REMEMBERED_CODES)
        walk->trail->codes[walk->trail->count++] = (struct python_met_code){object, code, record};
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

// Stale frames may lead in a circle, which comes back to a frame that was marked on the way.
struct chain {
    size_t steps;
    uintptr_t mark;
};

static bool goes_on(struct chain *chain, uintptr_t frame) {
    if (frame == chain->mark || ++chain->steps > MOST_STEPS)
        return false;
    if ((chain->steps & (chain->steps - 1)) == 0)
        chain->mark = frame;
    return frame;
}

// 3.9 and 3.10.
static bool follow_objects(struct python_walk *walk, uintptr_t frame) {
    struct chain chain = {0};
    while (frame && !is_full(walk)) {
        if (walk->old_trail && chain.steps >= UNSETTLED_CALLS)
            python_vouch_for(&walk->reader, frame);
        if (!goes_on(&chain, frame) || !add_call(walk, frame, 0))
            return false;
        frame = frame_field(walk, frame, offsets_of(walk)->frame.previous);
    }
    return true;
}

// 3.10 has a cframe on the native stack for each call, but for those that an exception is being
// thrown through. A greenlet has one more, at its start.
static void pair_with_cframes(struct python_walk *walk, size_t first, uintptr_t cframe,
                              uintptr_t root) {
    uint32_t to_previous = offsets_of(walk)->cframe.previous;
    size_t anchors = 0, calls = walk->count - first;
    for (uintptr_t at = cframe; at && at != root && anchors < calls; anchors++)
        at = field(walk, at, to_previous);
    for (size_t i = 0; i < calls && anchors; i++) {
        walk->calls[first + i].anchor = cframe;
        if (calls - i <= anchors)
            cframe = field(walk, cframe, to_previous);
    }
}

// 3.11 and 3.12: a cframe on the native stack runs the frames up to those of the next.
static bool follow_cframes(struct python_walk *walk, uintptr_t cframe, uintptr_t root) {
    const struct python_offsets *at = offsets_of(walk);
    uintptr_t frame = field(walk, cframe, at->cframe.frame);
    struct chain frames = {0}, cframes = {0};
    while (cframe != root) {
        if (!goes_on(&cframes, cframe))
            return false;
        uintptr_t outer = field(walk, cframe, at->cframe.previous);
        uintptr_t end = field(walk, outer, at->cframe.frame);
        for (; frame != end; frame = field(walk, frame, at->frame.previous)) {
            if (is_full(walk))
                return true;
            if (!goes_on(&frames, frame))
                return false;
            // The innermost frame may have let go of its code.
            if (!is_entry(walk, frame) && !add_call(walk, frame, cframe) && frames.steps > 1)
                return false;
        }
        cframe = outer;
    }
    return true;
}

// From 3.13 on, an entry frame on the native stack follows the frames that run there.
static bool follow_entries(struct python_walk *walk, uintptr_t frame) {
    size_t anchored = walk->count;
    struct chain chain = {0};
    while (frame && !is_full(walk)) {
        if (!goes_on(&chain, frame))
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
    prefetch_trail(walk->old_trail, at);
    uintptr_t frame = at->thread.frame ? field(walk, state, at->thread.frame) : 0;
    uintptr_t cframe = at->thread.cframe ? field(walk, state, at->thread.cframe) : 0;
    uintptr_t root = state + at->thread.root_cframe;
    size_t first = walk->count;
    bool whole;
    if (minor >= 13) {
        whole = follow_entries(walk, frame);
    } else if (minor >= 11) {
        whole = follow_cframes(walk, cframe, root);
        if (!whole) { // the innermost is in use before it is filled in
            walk->count = first;
            whole = follow_cframes(walk, field(walk, cframe, at->cframe.previous), root);
        }
    } else {
        whole = follow_objects(walk, frame);
        pair_with_cframes(walk, first, cframe, root);
    }
    if (!whole)
        walk->count = first;
}

uintptr_t python_thread_of(struct python_walk *walk, uintptr_t state) {
    return field(walk, state, offsets_of(walk)->thread.id);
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
