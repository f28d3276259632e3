// The x86-64 registers as .eh_frame numbers them.
#ifndef NESTPROF_RUNTIME_ARCH_UNWIND_REGISTERS_H
#define NESTPROF_RUNTIME_ARCH_UNWIND_REGISTERS_H

#include <stdint.h>

enum {
    ARCH_SP = 7,
    ARCH_PC = 16, // also the column of the return address
    ARCH_REGISTER_COUNT = 17,
    ARCH_PRESERVED_COUNT = 6,
    ARCH_RED_ZONE = 128, // bytes below the stack pointer that a function may use
    ARCH_ADDRESS_BITS = 47,
    ARCH_LOADER_ENTRY_SIZE = 80, // its entry code has no unwind data, and is shorter than this
};

// The registers that a call preserves, besides the stack pointer: rbx, rbp, r12 to r15.
static const uint8_t arch_preserved[ARCH_PRESERVED_COUNT] = {3, 6, 12, 13, 14, 15};

struct arch_registers {
    uintptr_t value[ARCH_REGISTER_COUNT];
};

#endif
