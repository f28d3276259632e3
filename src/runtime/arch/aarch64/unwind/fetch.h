#ifndef NESTPROF_RUNTIME_ARCH_UNWIND_FETCH_H
#define NESTPROF_RUNTIME_ARCH_UNWIND_FETCH_H

#include "instructions.h"
#include "runtime/unwind/arch.h"

// 0, which is no instruction, where none can be read.
static inline uint32_t fetch(struct reader *code, uintptr_t address) {
    uintptr_t pair, within = address % sizeof pair;
    if (address % INSTRUCTION_SIZE || !reader_word(code, address - within, &pair))
        return 0;
    return (uint32_t)(pair >> 8 * within);
}

#endif
