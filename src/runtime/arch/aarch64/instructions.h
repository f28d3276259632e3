// The AArch64 instructions that more than one file must know by sight. Each is one aligned word.
#ifndef NESTPROF_RUNTIME_ARCH_INSTRUCTIONS_H
#define NESTPROF_RUNTIME_ARCH_INSTRUCTIONS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    INSTRUCTION_SIZE = 4
};

#define INSTRUCTION_SYSTEM_CALL 0xd4000001U   // svc #0
#define INSTRUCTION_ASK_SIGRETURN 0xd2801168U // mov x8, #SYS_rt_sigreturn

static inline unsigned instruction_field(uint32_t instruction, unsigned lowest, unsigned bits) {
    return instruction >> lowest & ((1U << bits) - 1);
}

static inline int64_t instruction_signed(uint32_t instruction, unsigned lowest, unsigned bits) {
    int64_t sign = INT64_C(1) << (bits - 1);
    return (instruction_field(instruction, lowest, bits) ^ sign) - sign;
}

static inline bool is_direct_call(uint32_t instruction) { // bl
    return instruction >> 26 == 0x25;
}

static inline bool is_direct_jump(uint32_t instruction) { // b
    return instruction >> 26 == 0x05;
}

// Of either of those.
static inline uintptr_t branch_target(uint32_t instruction, uintptr_t address) {
    return address + (uintptr_t)instruction_signed(instruction, 0, 26) * INSTRUCTION_SIZE;
}

// These three take in the forms that authenticate their pointer.
static inline bool is_indirect_jump(uint32_t instruction) { // br
    return (instruction & 0xfefff000) == 0xd61f0000;
}

static inline bool is_indirect_call(uint32_t instruction) { // blr
    return (instruction & 0xfefff000) == 0xd63f0000;
}

static inline bool is_return(uint32_t instruction) { // ret
    return (instruction & 0xfffff000) == 0xd65f0000;
}

// nop, bti, and those that sign or authenticate a return address.
static inline bool is_hint(uint32_t instruction) {
    return (instruction & 0xfffff01f) == 0xd503201f;
}

// x16 and x17, which stubs and tail calls use because no call preserves them.
static inline bool is_scratch_register(unsigned number) {
    return number == 16 || number == 17;
}

static inline bool is_jump_onward(uint32_t instruction) {
    return is_indirect_jump(instruction) &&
           is_scratch_register(instruction_field(instruction, 5, 5));
}

#endif
