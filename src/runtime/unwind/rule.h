// How to get from one instruction's frame to its caller's, in a form small enough to cache.
// The CFA (canonical frame address) is the stack pointer that the caller had at the call.
#ifndef NESTPROF_RUNTIME_UNWIND_RULE_H
#define NESTPROF_RUNTIME_UNWIND_RULE_H

#include <stdint.h>

#include "unwind_registers.h"

enum rule_kind {
    RULE_MISSING, // no usable unwind data
    RULE_SIMPLE,  // the CFA is a register plus an offset, and registers are saved close to it
    RULE_COMPLEX, // anything else: the FDE is interpreted each time
    RULE_SIGNAL,  // a complex rule whose caller was interrupted, not calling
    RULE_ROOT,    // the first frame of a thread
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
    uint8_t after_call; // for a return address: whether a call instruction precedes it
    int8_t return_slot; // in words from the CFA
    int8_t saved_slot[ARCH_PRESERVED_COUNT]; // likewise; 0 for a register that is unchanged
};

#endif
