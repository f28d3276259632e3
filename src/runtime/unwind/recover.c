// A stack is littered with return addresses of calls that have ended. So a candidate is judged by
// the call before it, and is believed only if the walk goes on from it.
#include "runtime/unwind/recover.h"

#include "runtime/unwind/arch.h"

enum {
    WORD = sizeof(uintptr_t),
    WORDS_NEAR_SP = 512,
    WORDS_NEAR_REGISTER = 32,
    WORDS_OF_SAVED_REGISTERS = 24,
    STACK_ALIGNMENT = 16,
    LARGEST_FUNCTION = 1 << 17,
    LOWEST_CODE = 1 << 16,
    UNKNOWN_CALLER = 1, // a frame in no module, at which there is never code
    CANDIDATES_NEAR_SP = 4,
    MOST_WEAK_CANDIDATES = 12, // counted apart, so that stale ones cannot crowd out the true one
    MOST_CANDIDATES = CANDIDATES_NEAR_SP + ARCH_PRESERVED_COUNT + MOST_WEAK_CANDIDATES,
    MOST_TRIALS = 64,
    FRAMES_OF_PROOF = 32, // a walk this long is right, though it fills the buffer before the root
    FRAMES_TO_NEXT_GAP = 3,
};

enum evidence {
    CALLS_IT,      // a direct call to the function, or just where its prologue says
    MAY_CALL_IT,   // through a pointer or the PLT
    CALLS_ANOTHER, // which would have had to jump on to the function
};

struct candidate {
    uintptr_t slot; // where the return address lies
    enum evidence evidence;
};

struct search {
    struct walk *walk;
    struct position stuck;
    uintptr_t function; // the start of the stuck frame's function; 0 if unknown
    bool lacks_link;    // so its caller cannot be found, and any call may have led here
    size_t trials;
    struct candidate candidates[MOST_CANDIDATES];
    size_t candidate_count, weak_count;
    struct position reached; // by the last trial
    enum walk_end end;
};

static bool is_above(uintptr_t address, uintptr_t base) {
    return address - base < WALK_LARGEST_FRAME && address % WORD == 0;
}

static bool try_walk(struct search *search, const struct arch_registers *registers,
                     enum evidence evidence) {
    if (search->trials++ >= MOST_TRIALS)
        return false;
    size_t depth = search->stuck.depth + 1 + search->lacks_link,
           limit = search->walk->stack->capacity;
    if (limit < depth + FRAMES_OF_PROOF)
        limit = depth + FRAMES_OF_PROOF;
    search->reached = (struct position){.registers = *registers, .depth = depth};
    search->end = walk_follow(search->walk, &search->reached, limit);
    if (search->end != WALK_NO_RULE)
        return search->end != WALK_BAD_RULE;
    return evidence == CALLS_IT ||
           (evidence == MAY_CALL_IT && search->reached.depth >= depth + FRAMES_TO_NEXT_GAP);
}

static bool may_be_code(const struct walk *walk, uintptr_t value) {
    return value >= LOWEST_CODE && value >> ARCH_ADDRESS_BITS == 0 &&
           !range_holds((struct address_range){walk->memory.low, walk->memory.high}, value);
}

static bool read_return_address(struct walk *walk, uintptr_t slot, uintptr_t *address) {
    bool is_read = reader_word(&walk->memory, slot, address);
    *address = is_read ? arch_plain_address(*address) : 0;
    return is_read;
}

// Whether the call before the address may have led to the function that starts at `function`.
static bool may_call(struct walk *walk, uintptr_t return_address, uintptr_t function) {
    uintptr_t target;
    return may_be_code(walk, return_address) && walk_is_return_address(walk, return_address) &&
           (arch_call_before(&walk->code, return_address, &target) != CALL_DIRECT ||
            target == function || arch_is_jump_stub(&walk->code, target));
}

// With a link register, the stack pointer in `caller` is only a lower bound. Without a frame
// pointer to settle it, the first is tried at which the caller's own return address makes sense.
static bool try_stack_pointers(struct search *search, struct arch_registers caller,
                               enum evidence evidence) {
    struct walk *walk = search->walk;
    uintptr_t *sp = &caller.value[ARCH_SP], pc = caller.value[ARCH_PC], next;
    caller.value[ARCH_LINK] = 0;
    uintptr_t lowest = *sp + -*sp % STACK_ALIGNMENT;
    *sp = walk_stack_by_frame_pointer(walk, &caller);
    if (*sp && try_walk(search, &caller, evidence))
        return true;
    *sp = lowest;
    if (try_walk(search, &caller, evidence))
        return true;
    struct rule rule = walk_rule_at_return(walk, pc);
    struct fde fde;
    if (evidence == CALLS_ANOTHER || rule.kind != RULE_SIMPLE || rule.base != ARCH_SP ||
        !walk_find_fde(walk, pc - 1, false, &fde))
        return false;
    uintptr_t to_slot = (uintptr_t)rule.offset + (uintptr_t)rule.return_slot * WORD;
    while ((*sp += STACK_ALIGNMENT) - lowest < (uintptr_t)WORDS_NEAR_SP * WORD &&
           read_return_address(walk, *sp + to_slot, &next))
        if (may_call(walk, next, fde.start) && try_walk(search, &caller, evidence))
            return true;
    return false;
}

// The lowest stack address over `floor` that is stored just under the return address, or 0.
static uintptr_t next_saved_pointer(struct search *search, uintptr_t slot, uintptr_t floor) {
    uintptr_t lowest = 0, value;
    for (size_t i = 1; i <= WORDS_OF_SAVED_REGISTERS; i++)
        if (reader_word(&search->walk->memory, slot - i * WORD, &value) && value > floor &&
            is_above(value, slot) && (!lowest || value < lowest))
            lowest = value;
    return lowest;
}

// A caller may find its frame through a register that the stuck function has saved and reused. The
// nearest pointer is tried first, since a farther one could skip frames.
static bool try_candidate(struct search *search, struct candidate candidate) {
    struct arch_registers registers = search->stuck.registers;
    registers.value[ARCH_SP] = candidate.slot + WORD;
    if (!read_return_address(search->walk, candidate.slot, &registers.value[ARCH_PC]))
        return false;
    if (ARCH_HAS_LINK) {
        uintptr_t saved;
        if (reader_word(&search->walk->memory, candidate.slot - WORD, &saved) &&
            is_above(saved, candidate.slot))
            registers.value[ARCH_FP] = saved;
        return try_stack_pointers(search, registers, candidate.evidence);
    }
    if (try_walk(search, &registers, candidate.evidence))
        return true;
    uintptr_t pointer = candidate.slot;
    for (int guess = 0; guess < 3 && candidate.evidence != CALLS_ANOTHER; guess++) {
        pointer = next_saved_pointer(search, candidate.slot, pointer);
        if (!pointer)
            break;
        for (size_t i = 0; i < ARCH_PRESERVED_COUNT; i++)
            registers.value[arch_preserved[i]] = pointer;
        if (try_walk(search, &registers, candidate.evidence))
            return true;
    }
    return false;
}

static enum evidence judge_call(struct search *search, uintptr_t return_address) {
    struct walk *walk = search->walk;
    uintptr_t target;
    if (search->lacks_link ||
        arch_call_before(&walk->code, return_address, &target) != CALL_DIRECT ||
        arch_is_jump_stub(&walk->code, target))
        return MAY_CALL_IT;
    if (search->function)
        return target == search->function ? CALLS_IT : CALLS_ANOTHER;
    struct fde fde;
    bool just_before = position_address(&search->stuck) - target < LARGEST_FUNCTION;
    return just_before && !walk_find_fde(walk, target, true, &fde) ? CALLS_IT : CALLS_ANOTHER;
}

// The way out of a function says all about its frame, and needs no knowledge of where that starts.
static bool try_epilogue(struct search *search) {
    struct walk *walk = search->walk;
    struct arch_registers caller = search->stuck.registers;
    struct rule rule;
    if (!arch_rule_from_epilogue(&walk->code, caller.value[ARCH_PC], &rule))
        return false;
    search->lacks_link = search->stuck.interrupted && !rule.return_slot && !caller.value[ARCH_LINK];
    return walk_apply(walk, &rule, caller.value[rule.base] + (uintptr_t)rule.offset, &caller) &&
           walk_is_return_address(walk, caller.value[ARCH_PC]) &&
           try_walk(search, &caller, CALLS_IT);
}

// After a call of the function's own, the register points back into it, and the walk ends there.
static bool try_link(struct search *search) {
    if (!ARCH_HAS_LINK)
        return false;
    struct arch_registers caller = search->stuck.registers;
    uintptr_t link = caller.value[ARCH_PC] = arch_plain_address(caller.value[ARCH_LINK]);
    return may_be_code(search->walk, link) && walk_is_return_address(search->walk, link) &&
           walk_rule_at_return(search->walk, link).kind != RULE_MISSING &&
           judge_call(search, link) != CALLS_ANOTHER &&
           try_stack_pointers(search, caller, MAY_CALL_IT);
}

// The frame that the prologue built is at the stack pointer or, where the function went on to
// realign its stack, at a copy of it in a preserved register.
static bool try_prologue(struct search *search) {
    struct walk *walk = search->walk;
    const uintptr_t *values = search->stuck.registers.value;
    struct rule rule;
    if (!search->function ||
        !arch_rule_from_prologue(&walk->code, search->function, values[ARCH_PC], &rule))
        return false;
    // Registers come first: above a realigned stack pointer lie stale addresses.
    for (size_t i = rule.return_slot ? 0 : ARCH_PRESERVED_COUNT; i <= ARCH_PRESERVED_COUNT; i++) {
        uintptr_t base = values[i < ARCH_PRESERVED_COUNT ? arch_preserved[i] : ARCH_SP];
        struct arch_registers caller = search->stuck.registers;
        if (is_above(base, values[ARCH_SP]) &&
            walk_apply(walk, &rule, base + (uintptr_t)rule.offset, &caller) &&
            walk_is_return_address(walk, caller.value[ARCH_PC]) &&
            judge_call(search, caller.value[ARCH_PC]) != CALLS_ANOTHER &&
            try_walk(search, &caller, CALLS_IT))
            return true;
    }
    return false;
}

static bool is_candidate(const struct search *search, uintptr_t slot) {
    for (size_t i = 0; i < search->candidate_count; i++)
        if (search->candidates[i].slot == slot)
            return true;
    return false;
}

// Adds the return addresses in `words` words from `start`, until `wanted` are not weak.
static void collect(struct search *search, uintptr_t start, size_t words, size_t wanted) {
    uintptr_t value, end = start + words * WORD;
    for (uintptr_t slot = start; slot < end && wanted > 0; slot += WORD) {
        if (!read_return_address(search->walk, slot, &value))
            return;
        if (!may_be_code(search->walk, value) || is_candidate(search, slot) ||
            !walk_is_return_address(search->walk, value))
            continue;
        enum evidence evidence = judge_call(search, value);
        wanted -= evidence != CALLS_ANOTHER;
        if (evidence != CALLS_ANOTHER || search->weak_count++ < MOST_WEAK_CANDIDATES)
            search->candidates[search->candidate_count++] = (struct candidate){slot, evidence};
    }
}

static void sort_by_slot(struct candidate *candidates, size_t count) {
    for (size_t i = 1; i < count; i++) {
        struct candidate moving = candidates[i];
        size_t place = i;
        for (; place > 0 && candidates[place - 1].slot > moving.slot; place--)
            candidates[place] = candidates[place - 1];
        candidates[place] = moving;
    }
}

// A true caller lies below all the frames above it, and stale addresses lie lower still. So of the
// best evidence, the lowest candidate that works is taken.
static bool try_scan(struct search *search) {
    const uintptr_t *values = search->stuck.registers.value;
    uintptr_t sp = values[ARCH_SP];
    collect(search, sp, WORDS_NEAR_SP, CANDIDATES_NEAR_SP);
    for (size_t i = 0; i < ARCH_PRESERVED_COUNT; i++)
        if (is_above(values[arch_preserved[i]], sp))
            collect(search, values[arch_preserved[i]], WORDS_NEAR_REGISTER, 1);
    sort_by_slot(search->candidates, search->candidate_count);

    for (enum evidence evidence = CALLS_IT; evidence <= CALLS_ANOTHER; evidence++)
        for (size_t i = 0; i < search->candidate_count; i++)
            if (search->candidates[i].evidence == evidence &&
                try_candidate(search, search->candidates[i]))
                return true;
    return false;
}

bool recover(struct walk *walk, struct position *position, enum walk_end *end) {
    struct search search = {.walk = walk, .stuck = *position};
    struct fde fde;
    if (walk_find_fde(walk, position_address(position), position->interrupted, &fde))
        search.function = fde.start;
    if (!try_epilogue(&search) && !try_prologue(&search) && !try_link(&search) &&
        !try_scan(&search))
        return false;
    size_t gap = position->depth + 1;
    if (search.lacks_link && gap < walk->stack->capacity) {
        walk->stack->frames[gap] = UNKNOWN_CALLER;
        if (walk->stack->pointers)
            walk->stack->pointers[gap] = position->registers.value[ARCH_SP];
    }
    *position = search.reached;
    *end = search.end;
    return true;
}
