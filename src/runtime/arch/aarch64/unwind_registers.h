// The AArch64 registers as .eh_frame numbers them.
#ifndef NESTPROF_RUNTIME_ARCH_UNWIND_REGISTERS_H
#define NESTPROF_RUNTIME_ARCH_UNWIND_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/auxv.h>

enum {
    ARCH_FP = 29,
    ARCH_LINK = 30, // where a call leaves its return address
    ARCH_SP = 31,
    ARCH_PC = 32,
    ARCH_REGISTER_COUNT = 33,
    ARCH_PRESERVED_COUNT = 11,
    ARCH_PRESERVED_FP = 10, // its place among those
    ARCH_RED_ZONE = 0,      // bytes below the stack pointer that a function may use
    ARCH_ADDRESS_BITS = 48,
    ARCH_LOADER_ENTRY_SIZE = 256, // its entry code may have no unwind data, and is shorter
    ARCH_SIGNS_RETURNS = 1,
    ARCH_DESCRIBES_SIGNAL_RETURN = 0, // the vDSO has no unwind data for it, or once had false data
};

// The registers that a call preserves, besides the stack pointer.
static const uint8_t arch_preserved[ARCH_PRESERVED_COUNT] = {19, 20, 21, 22, 23, 24,
                                                             25, 26, 27, 28, 29};

// A distance in words within a frame. gcc saves registers at the far end, below the variables.
typedef int16_t arch_slot;

struct arch_registers {
    uintptr_t value[ARCH_REGISTER_COUNT];
};

// A return address without its signature, whichever key made that. Only the processor knows how
// many bits a signature has. One that signs nothing takes the instruction for a nop.
static inline uintptr_t arch_plain_address(uintptr_t address) {
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint #7" : "+r"(link)); // xpaclri
    return link;
}

// The value of a register that unwind data may name, but that a walk does not follow. The size of a
// frame that holds SVE registers depends on VG, their length in words.
static inline bool arch_other_register(uint64_t number, uintptr_t *value) {
    const uint64_t vector_words = 46, has_sve = 1 << 22;
    if (number != vector_words || !(getauxval(AT_HWCAP) & has_sve))
        return false;
    register uintptr_t words __asm__("x0");
    __asm__ volatile(".inst 0x04e0e3e0" : "=r"(words)); // cntd x0
    *value = words;
    return true;
}

#endif
