// Recognises the calls and stubs of AArch64 that matter where unwind data is missing.
#include "fetch.h"

enum {
    LONGEST_STUB = 6,   // instructions
    LONGEST_START = 32, // likewise
    RECORD_SIZE = 16,   // of a frame pointer and a return address
};

static const uint32_t lazy_binding_push = 0xa9bf7bf0; // stp x16, x30, [sp, -16]!

enum call_kind arch_call_before(struct reader *code, uintptr_t return_address, uintptr_t *target) {
    uintptr_t at = return_address - INSTRUCTION_SIZE;
    uint32_t call = fetch(code, at);
    if (!is_direct_call(call))
        return is_indirect_call(call) ? CALL_INDIRECT : CALL_NONE;
    *target = branch_target(call, at);
    return fetch(code, *target) ? CALL_DIRECT : CALL_NONE;
}

// Whether it does no more than work out an address in a scratch register.
static bool prepares_jump(uint32_t instruction) {
    bool is_address = (instruction & 0x1f000000) == 0x10000000; // adr, adrp
    bool is_load = instruction >> 22 == 0x3e5 || instruction >> 24 == 0x58;
    bool is_sum = instruction >> 24 == 0x91 || instruction >> 24 == 0x8b;
    return is_hint(instruction) || ((is_address || is_load || is_sum) &&
                                    is_scratch_register(instruction_field(instruction, 0, 5)));
}

// The linker's veneers for far calls have this form too.
bool arch_is_jump_stub(struct reader *code, uintptr_t address) {
    for (int i = 0; i < LONGEST_STUB && prepares_jump(fetch(code, address)); i++)
        address += INSTRUCTION_SIZE;
    return is_jump_onward(fetch(code, address));
}

// The runtime is built to call through the PLT: a call through the GOT looks like any other
// through a pointer.
bool arch_calls_import(struct reader *code, uintptr_t return_address) {
    uintptr_t target;
    if (arch_call_before(code, return_address, &target) != CALL_DIRECT)
        return false;
    // A function of ours may be as short as a stub, but does not leave the slot's address in x16.
    for (int i = 0; i < LONGEST_STUB; i++, target += INSTRUCTION_SIZE)
        if ((fetch(code, target) & 0xffc003ff) == 0x91000210) // add x16, x16, offset
            return arch_is_jump_stub(code, target);
        else if (!prepares_jump(fetch(code, target)))
            break;
    return false;
}

bool arch_is_signal_return(struct reader *code, uintptr_t address) {
    if (fetch(code, address) == INSTRUCTION_SYSTEM_CALL) // a sample may find it half done
        address -= INSTRUCTION_SIZE;
    return fetch(code, address) == INSTRUCTION_ASK_SIGRETURN &&
           fetch(code, address + INSTRUCTION_SIZE) == INSTRUCTION_SYSTEM_CALL;
}

static struct rule rule_at_entry(void) {
    return (struct rule){.kind = RULE_SIMPLE, .base = ARCH_SP};
}

// Linkers write no unwind data for the PLT.
bool arch_rule_in_stub(struct reader *code, const struct arch_registers *registers,
                       struct rule *rule) {
    uintptr_t at = registers->value[ARCH_PC];
    bool is_push = fetch(code, at) == lazy_binding_push;
    if (!arch_is_jump_stub(code, is_push ? at + INSTRUCTION_SIZE : at))
        return false;
    *rule = rule_at_entry();
    for (int i = 0; i < LONGEST_STUB && prepares_jump(fetch(code, at - INSTRUCTION_SIZE)); i++)
        at -= INSTRUCTION_SIZE;
    if (fetch(code, at - INSTRUCTION_SIZE) == lazy_binding_push)
        rule->offset = RECORD_SIZE;
    return true;
}

// As in every program of conda-forge's. It clears the link register, and ends in calls.
bool arch_starts_program(struct reader *code, uintptr_t entry, uintptr_t address) {
    const uint32_t clears_link = 0xd280001e; // mov x30, 0
    if (address - entry >= (uintptr_t)LONGEST_START * INSTRUCTION_SIZE)
        return false;
    for (uintptr_t at = entry; at + INSTRUCTION_SIZE <= address; at += INSTRUCTION_SIZE)
        if (is_direct_call(fetch(code, at)))
            return false;
    return fetch(code, entry + INSTRUCTION_SIZE) == clears_link;
}

bool arch_is_return(struct reader *code, uintptr_t address) {
    return is_return(fetch(code, address));
}

struct rule arch_rule_of_frame_pointer(void) {
    return (struct rule){.kind = RULE_SIMPLE,
                         .base = ARCH_FP,
                         .offset = RECORD_SIZE,
                         .return_slot = -1,
                         .saved_slot[ARCH_PRESERVED_FP] = -2};
}

bool arch_rule_in_trampoline(struct reader *code, uintptr_t pc, struct rule *rule) {
    // stp x29, x30, [sp, -16]!; mov x29, sp; blr x3; ldp x29, x30, [sp], 16
    static const uint32_t body[] = {0xa9bf7bfd, 0x910003fd, 0xd63f0060, 0xa8c17bfd};
    // Where in it the pc may be, the likeliest first. Hints may stand around it, and then a return.
    static const int places[] = {3, 2, 1, 0, 4, 5, -1, -2};
    const int length = sizeof body / sizeof *body;
    uint32_t here = fetch(code, pc);
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        int place = places[i], same = 0;
        if (place >= 0 && place < length ? here != body[place] : !is_hint(here) && !is_return(here))
            continue;
        while (same < length &&
               fetch(code, pc + (uintptr_t)(same - place) * INSTRUCTION_SIZE) == body[same])
            same++;
        if (same < length)
            continue;
        *rule = place > 0 && place < length ? arch_rule_of_frame_pointer() : rule_at_entry();
        rule->base = ARCH_SP;
        return true;
    }
    *rule = (struct rule){.kind = RULE_MISSING};
    return false;
}
