#include "runtime/python/weave.h"

#include "runtime/unwind/modules.h"

enum {
    NEAR_THE_LEAF = 2 // frames
};

// A native stack, and how to know the interpreter's frames in it.
struct natives {
    struct unwind_stack *stack;
    uint16_t module;
    struct address_range evaluate; // as frames have it
    uintptr_t evaluate_size;       // of that function's frame; 0 to go by its code alone
};

static bool find_interpreter(const struct python_interpreter *python, struct natives *natives) {
    struct module module;
    if (!modules_find(python->evaluate.start, SURELY_CODE, &module) || !module.id)
        return false;
    natives->module = module.id;
    natives->evaluate = (struct address_range){python->evaluate.start - module.object.bias,
                                               python->evaluate.end - module.object.bias};
    return true;
}

bool python_may_run(const struct python_interpreter *python, const struct unwind_stack *stack) {
    struct natives natives;
    if (!find_interpreter(python, &natives))
        return false;
    for (size_t i = 0; i < stack->depth; i++)
        if (arena_frame_module(stack->frames[i]) == natives.module)
            return true;
    return stack->end != UNWIND_WHOLE;
}

static bool is_interpreter(const struct natives *natives, size_t i) {
    return arena_frame_module(natives->stack->frames[i]) == natives->module;
}

static uintptr_t size_of(const struct unwind_stack *stack, size_t i) {
    return i + 1 < stack->depth ? stack->pointers[i + 1] - stack->pointers[i] : 0;
}

static bool evaluates(const struct natives *natives, size_t i) {
    return is_interpreter(natives, i) &&
           (range_holds(natives->evaluate, arena_frame_address(natives->stack->frames[i])) ||
            (natives->evaluate_size && size_of(natives->stack, i) == natives->evaluate_size));
}

// The first from `i` on, or the depth.
static size_t next_evaluation(const struct natives *natives, size_t i) {
    while (i < natives->stack->depth && !evaluates(natives, i))
        i++;
    return i < natives->stack->depth ? i : natives->stack->depth;
}

static size_t count_evaluations(const struct natives *natives, size_t *outermost) {
    size_t count = 0;
    for (size_t i = 0; (i = next_evaluation(natives, i)) < natives->stack->depth; i++, count++)
        *outermost = i;
    return count;
}

// From here on a call's anchor is its place: the number of native frames inside it.

// 3.9 leaves no mark on the stack, but has one evaluation for each call.
static void place_by_count(struct python_walk *walk, struct natives *natives) {
    const struct unwind_stack *stack = natives->stack;
    size_t outermost = 0, found = count_evaluations(natives, &outermost);
    // A compiler moves the function's rare parts elsewhere, where the size of its frame tells it.
    if (found && found < walk->count && stack->end == UNWIND_WHOLE) {
        natives->evaluate_size = size_of(stack, outermost);
        found = count_evaluations(natives, &outermost);
    }
    size_t place = next_evaluation(natives, 0);
    if (found == walk->count + 1 && place <= NEAR_THE_LEAF) // it is just starting or ending
        place = next_evaluation(natives, place + 1);
    for (size_t i = 0; i < walk->count; i++) {
        walk->calls[i].anchor = place;
        if (walk->count - i <= found || stack->end != UNWIND_WHOLE)
            place = next_evaluation(natives, place + 1);
    }
}

// The depth when no frame from `i` on holds it: the walk ended early, or is of another stack.
static size_t place_of(const struct natives *natives, uintptr_t anchor, size_t i) {
    const struct unwind_stack *stack = natives->stack;
    for (; i + 1 < stack->depth; i++)
        if (anchor >= stack->pointers[i] && anchor < stack->pointers[i + 1])
            return is_interpreter(natives, i) ? i : i + 1; // the second where a scan passed over it
    return stack->depth;
}

static void place_by_anchors(struct python_walk *walk, const struct natives *natives) {
    size_t place = 0;
    uintptr_t previous = 0;
    for (size_t i = 0; i < walk->count; i++) {
        uintptr_t anchor = walk->calls[i].anchor;
        if (i == 0 || anchor != previous)
            place = anchor ? place_of(natives, anchor, place)
                           : next_evaluation(natives, place + (i > 0));
        previous = anchor;
        walk->calls[i].anchor = place;
    }
}

// Outermost first, so that each native frame moves before its slot is needed.
static void merge(const struct python_walk *walk, struct unwind_stack *stack) {
    size_t calls = walk->count, natives = stack->depth;
    while (stack->end == UNWIND_TRUNCATED && calls && walk->calls[calls - 1].anchor == natives)
        calls--;
    stack->depth = calls + natives;
    if (stack->depth > stack->capacity) {
        stack->depth = stack->capacity;
        stack->end = UNWIND_TRUNCATED;
    }
    while (calls) {
        size_t slot = calls + natives - 1;
        unwind_frame frame = walk->calls[calls - 1].anchor >= natives ? walk->calls[--calls].frame
                                                                      : stack->frames[--natives];
        if (slot < stack->capacity)
            stack->frames[slot] = frame;
    }
}

static void reverse(struct python_call *calls, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        struct python_call call = calls[i];
        calls[i] = calls[count - 1 - i];
        calls[count - 1 - i] = call;
    }
}

// Appends a state's calls, or puts them in front if they lie deeper in the stack.
static void add_state(struct python_walk *walk, uintptr_t state, struct address_range within) {
    size_t first = walk->count;
    python_list_calls(walk, state);
    if (first < walk->count && walk->calls[first].anchor &&
        !range_holds(within, walk->calls[first].anchor))
        walk->count = first;
    if (first && first < walk->count && walk->calls[first].anchor < walk->calls[0].anchor) {
        reverse(walk->calls, first);
        reverse(walk->calls + first, walk->count - first);
        reverse(walk->calls, walk->count);
    }
}

bool python_weave(struct python_walk *walk, const struct python_states *states,
                  struct unwind_stack *stack) {
    struct natives natives = {.stack = stack};
    walk->count = 0;
    // A subinterpreter's state may bear the id of the thread that made it while another runs it.
    struct address_range within = {0, UINTPTR_MAX};
    if (states->count > 1 && stack->end == UNWIND_WHOLE)
        within = (struct address_range){stack->pointers[0], stack->pointers[stack->depth - 1]};
    for (size_t i = 0; i < states->count; i++)
        add_state(walk, states->addresses[i], within);
    if (!walk->count || !find_interpreter(walk->reader.python, &natives))
        return false;
    if (walk->reader.python->facts.minor == 9)
        place_by_count(walk, &natives);
    else
        place_by_anchors(walk, &natives);
    merge(walk, stack);
    return true;
}
