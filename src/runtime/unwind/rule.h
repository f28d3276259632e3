// How to get from one instruction's frame to its caller's, in a form small enough to cache.
// The CFA (canonical frame address) is the stack pointer that the caller had at the call.
#ifndef NESTPROF_RUNTIME_UNWIND_RULE_H
#define NESTPROF_RUNTIME_UNWIND_RULE_H

#include <stdint.h>

#include "unwind_registers.h"

// Whether a call leaves its return address in a register, where a leaf function may keep it.
#define ARCH_HAS_LINK (ARCH_LINK != ARCH_PC)

enum rule_kind {
    RULE_MISSING, // no usable unwind data
    RULE_SIMPLE,  // the CFA is a register plus an offset, and registers are saved close to it
    RULE_COMPLEX, // anything else: the FDE is interpreted each time
    RULE_SIGNAL,  // its caller was interrupted, not calling. Complex, or with offset 0 the kernel's
    RULE_ROOT,    // the first frame of a thread
    // Vector code's: the CFA is stored at `offset` from the frame pointer, and the saved registers'
    // slots count from the word above that pointer.
    RULE_REALIGNED,
};

enum call_kind {
    CALL_NONE,
    CALL_DIRECT,
    CALL_INDIRECT,
};

struct rule {
    int32_t offset; // simple: of the CFA from `base`; otherwise: of the FDE from the module's index
    uint8_t kind;   // enum rule_kind
    uint8_t base;   // a register
    uint8_t after_call;    // for a return address: whether a call instruction precedes it
    arch_slot return_slot; // in words from the CFA; 0 while it is in the link register
    arch_slot saved_slot[ARCH_PRESERVED_COUNT]; // likewise; 0 for a register that is unchanged
};

#endif
