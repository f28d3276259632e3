#include "watcher/stack.h"

#include "runtime/unwind/arch.h"
#include "runtime/unwind/cfi.h"
#include "runtime/unwind/recover.h"
#include "watcher/memory.h"
#include "watcher/objects.h"

enum {
    WORD = sizeof(uintptr_t),
    MOST_RECOVERIES = 8,
    LONGEST_PROLOGUE = 256,    // bytes of code before the frame pointer is set
    LARGEST_SEARCH = 256 << 10 // bytes of stack that alloca and the like may have taken
};

// A frame that is found through a register which no callee has saved, so that its value is unknown.
struct lost_frame {
    struct position position;
    struct fde fde;
    struct rule rule;
};

static bool rule_at(const struct fde *fde, uintptr_t address, struct rule *rule) {
    struct cfi_row row;
    if (!cfi_row_at(fde, address, &row))
        return false;
    *rule = cfi_to_rule(fde, &row);
    return rule->kind == RULE_SIMPLE;
}

static bool is_lost(struct walk *walk, const struct position *position, struct lost_frame *frame) {
    uintptr_t address = position_address(position);
    frame->position = *position;
    return walk_find_fde(walk, address, true, &frame->fde) &&
           rule_at(&frame->fde, address, &frame->rule) &&
           !position->registers.value[frame->rule.base];
}

// How far the prologue has moved the stack pointer on since it set the frame pointer. The function
// may have moved it further.
static uintptr_t least_distance(struct walk *walk, const struct lost_frame *frame) {
    uintptr_t start = frame->fde.start, pc = frame->position.registers.value[ARCH_PC];
    struct rule rule;
    for (uintptr_t at = start; at < pc && at < start + LONGEST_PROLOGUE; at++)
        if (rule_at(&frame->fde, at, &rule) && rule.base == frame->rule.base)
            return arch_rule_from_prologue(&walk->code, at, pc, &rule)
                       ? (uintptr_t)rule.offset - (ARCH_HAS_LINK ? 0 : WORD)
                       : 0;
    return 0;
}

enum evidence {
    ANY_CALL,
    DIRECT_CALL,   // to this function
    INDIRECT_CALL, // which may have led to it
};

static bool has_evidence(struct walk *walk, const struct lost_frame *frame, uintptr_t returned_to,
                         enum evidence wanted) {
    if (returned_to >> ARCH_ADDRESS_BITS || !walk_is_return_address(walk, returned_to))
        return false;
    uintptr_t target;
    if (arch_call_before(&walk->code, returned_to, &target) != CALL_DIRECT ||
        arch_is_jump_stub(&walk->code, target))
        return wanted != DIRECT_CALL;
    return wanted == ANY_CALL || target == frame->fde.start;
}

// Tries each value of the frame pointer in `range`, and believes the first from which the walk goes
// on to its end.
static bool try_values(struct walk *walk, const struct lost_frame *frame,
                       struct address_range range, enum evidence wanted, struct position *reached,
                       enum walk_end *end) {
    const struct rule *rule = &frame->rule;
    uintptr_t to_slot = (uintptr_t)rule->offset + (uintptr_t)rule->return_slot * WORD, returned_to;
    for (uintptr_t value = range.start;
         value < range.end && reader_word(&walk->memory, value + to_slot, &returned_to);
         value += WORD) {
        if (!has_evidence(walk, frame, arch_plain_address(returned_to), wanted))
            continue;
        struct position trial = frame->position;
        trial.registers.value[rule->base] = value;
        enum walk_end trial_end = walk_follow(walk, &trial, walk->stack->capacity);
        if (trial_end != WALK_BAD_RULE) {
            *reached = trial;
            *end = trial_end;
            return true;
        }
    }
    return false;
}

// Return addresses of calls that have ended lie in a frame's unwritten variables. The prologue
// tells how to step over most of them, and usually gives the very place.
static bool find_frame_pointer(struct walk *walk, struct position *position, enum walk_end *end) {
    struct lost_frame frame;
    if (*end != WALK_BAD_RULE || !is_lost(walk, position, &frame))
        return false;
    uintptr_t lowest = position->registers.value[ARCH_SP] + least_distance(walk, &frame);
    struct address_range exact = {lowest, lowest + WORD}, above = {lowest, lowest + LARGEST_SEARCH};
    return try_values(walk, &frame, exact, DIRECT_CALL, position, end) ||
           try_values(walk, &frame, above, DIRECT_CALL, position, end) ||
           try_values(walk, &frame, exact, ANY_CALL, position, end) ||
           try_values(walk, &frame, above, INDIRECT_CALL, position, end);
}

void stack_trim_own_call(struct unwind_stack *stack) {
    const struct object *runtime = objects_runtime();
    size_t inner = 0;
    while (inner < stack->depth &&
           arena_frame_module(stack->frames[inner]) == arena_frame_module(stack->frames[0]))
        inner++;
    if (!runtime || !runtime->module.id || inner == stack->depth ||
        arena_frame_module(stack->frames[inner]) != runtime->module.id)
        return;
    struct reader code;
    reader_init(&code, 0, 0);
    uintptr_t returned_to =
        runtime->module.object.bias + arena_frame_address(stack->frames[inner]) + 1;
    if (arch_calls_import(&code, returned_to)) {
        stack->frames += inner;
        stack->depth -= inner;
    }
}

uintptr_t stack_walk(const struct call *call, uintptr_t coroutine_return,
                     struct unwind_stack *stack) {
    walk_coroutine_return = coroutine_return;
    struct position position = {.interrupted = true};
    position.registers.value[ARCH_SP] = call->sp;
    position.registers.value[ARCH_PC] = call->pc;
    struct walk walk;
    walk_begin(&walk, &position, (struct unwind_bounds){0}, stack);
    enum walk_end end = walk_follow(&walk, &position, stack->capacity);
    objects_expect_data();
    for (int i = 0; i < MOST_RECOVERIES && end != WALK_ROOT && position.depth < stack->capacity;
         i++)
        if (!find_frame_pointer(&walk, &position, &end) && !recover(&walk, &position, &end))
            break;
    walk_finish(&position, end, stack);
    return position.registers.value[ARCH_SP];
}
