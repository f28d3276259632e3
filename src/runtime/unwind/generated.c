#include "runtime/unwind/generated.h"

#include "runtime/unwind/arch.h"

bool (*generated_finder)(uintptr_t address, enum generated_effort effort,
                         struct generated_code *code);
bool generated_keeps_trampolines;

bool generated_is_return_address(struct walk *walk, uintptr_t address) {
    struct generated_code code;
    uintptr_t target;
    return generated_finder && generated_finder(address - 1, GENERATED_GLANCE, &code) &&
           arch_call_before(&walk->code, address, &target) != CALL_NONE;
}

// Makes the frame so many words larger at its top.
static void extend(struct rule *rule, uintptr_t words) {
    if (words > INT16_MAX / 2) // its slots would not fit
        return;
    rule->offset += (int32_t)(words * sizeof words);
    rule->return_slot = (arch_slot)(rule->return_slot - (int)words);
    for (size_t i = 0; i < ARCH_PRESERVED_COUNT; i++)
        if (rule->saved_slot[i])
            rule->saved_slot[i] = (arch_slot)(rule->saved_slot[i] - (int)words);
}

static bool leads_to_caller(struct walk *walk, const struct position *position, struct rule *rule) {
    struct arch_registers caller = position->registers;
    uintptr_t cfa = caller.value[rule->base] + (uintptr_t)rule->offset;
    uintptr_t least = !ARCH_HAS_LINK || rule->return_slot; // a leaf needs no frame
    if (cfa - caller.value[ARCH_SP] - least >= WALK_LARGEST_FRAME || cfa % sizeof cfa != 0 ||
        !walk_apply(walk, rule, cfa, &caller) ||
        !walk_is_return_address(walk, caller.value[ARCH_PC]))
        return false;
    walk->inferred_sp = cfa;
    uintptr_t top =
        ARCH_HAS_LINK && rule->base == ARCH_FP ? walk_stack_by_frame_pointer(walk, &caller) : 0;
    if (top)
        extend(rule, (top - cfa) / sizeof cfa);
    return true;
}

// Compilers that announce names but no unwind data mostly keep frame pointers. The prologue comes
// first, since a function that keeps none leaves the register pointing past its caller.
static bool infer_rule(struct walk *walk, const struct position *position, uintptr_t start,
                       struct rule *rule) {
    uintptr_t pc = position->registers.value[ARCH_PC];
    if (position->interrupted && arch_rule_from_epilogue(&walk->code, pc, rule) &&
        leads_to_caller(walk, position, rule))
        return true;
    if (position->interrupted && arch_is_return(&walk->code, pc))
        start = pc;
    if (!arch_sets_frame_pointer(&walk->code, start, pc) &&
        (arch_rule_from_prologue(&walk->code, start, pc, rule) || position->interrupted) &&
        leads_to_caller(walk, position, rule))
        return true;
    *rule = arch_rule_of_frame_pointer();
    return leads_to_caller(walk, position, rule);
}

bool generated_describe(struct walk *walk, const struct position *position, bool in_module,
                        struct rule *rule, unwind_frame *frame) {
    if (!in_module &&
        arch_rule_in_trampoline(&walk->code, position->registers.value[ARCH_PC], rule) &&
        !generated_keeps_trampolines)
        return false;
    // V8 has code of this kind in its own executable, and announces that too.
    bool refreshes = !in_module && !walk->has_refreshed;
    walk->has_refreshed |= refreshes;
    struct generated_code code;
    if (!generated_finder ||
        !generated_finder(position_address(position),
                          refreshes ? GENERATED_REFRESH : GENERATED_RECALL, &code)) {
        // What calls such code, and has no unwind data either, keeps the same kind of frame.
        code.rule = arch_rule_of_frame_pointer();
        if (rule->kind == RULE_MISSING && walk->inferred_sp == position->registers.value[ARCH_SP] &&
            leads_to_caller(walk, position, &code.rule))
            *rule = code.rule;
        return true;
    }
    if (!in_module)
        *frame = code.frame;
    if (rule->kind == RULE_MISSING &&
        (code.rule.kind != RULE_MISSING ||
         (code.start && infer_rule(walk, position, code.start, &code.rule))))
        *rule = code.rule;
    return true;
}
