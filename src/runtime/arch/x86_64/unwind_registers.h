// The x86-64 registers as .eh_frame numbers them.
#ifndef NESTPROF_RUNTIME_ARCH_UNWIND_REGISTERS_H
#define NESTPROF_RUNTIME_ARCH_UNWIND_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    ARCH_FP = 6,
    ARCH_SP = 7,
    ARCH_PC = 16,        // also the column of the return address
    ARCH_LINK = ARCH_PC, // there is none: a call leaves its return address on the stack
    ARCH_REGISTER_COUNT = 17,
    ARCH_PRESERVED_COUNT = 6,
    ARCH_PRESERVED_FP = 1, // its place among those
    ARCH_RED_ZONE = 128,   // bytes below the stack pointer that a function may use
    ARCH_ADDRESS_BITS = 47,
    ARCH_LOADER_ENTRY_SIZE = 80, // its entry code has no unwind data, and is shorter than this
    ARCH_SIGNS_RETURNS = 0,
    ARCH_DESCRIBES_SIGNAL_RETURN = 1, // libc has unwind data for it
};

// The registers that a call preserves, besides the stack pointer: rbx, rbp, r12 to r15.
static const uint8_t arch_preserved[ARCH_PRESERVED_COUNT] = {3, 6, 12, 13, 14, 15};

// A distance in words within a frame.
typedef int8_t arch_slot;

struct arch_registers {
    uintptr_t value[ARCH_REGISTER_COUNT];
};

// A return address as the stack holds it is the address itself.
static inline uintptr_t arch_plain_address(uintptr_t address) {
    return address;
}

// The value of a register that unwind data may name, but that a walk does not follow.
static inline bool arch_other_register(uint64_t number, uintptr_t *value) {
    (void)number;
    *value = 0;
    return false;
}

#endif
