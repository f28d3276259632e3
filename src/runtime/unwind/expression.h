// Evaluates the DWARF expressions that unwind data uses. Safe on any bytes.
#ifndef NESTPROF_RUNTIME_UNWIND_EXPRESSION_H
#define NESTPROF_RUNTIME_UNWIND_EXPRESSION_H

#include "runtime/unwind/reader.h"
#include "unwind_registers.h"

struct expression_input {
    const struct arch_registers *registers;
    struct reader *memory;
    uintptr_t cfa; // the first value on the stack
};

// `block` is at the expression's length, which its operations follow.
bool expression_evaluate(struct cursor block, const struct expression_input *input,
                         uintptr_t *result);

// Whether the expression is just `base` plus an offset, or with `loads` the word at that address.
bool expression_is_offset(struct cursor block, unsigned base, bool loads, int64_t *offset);

#endif
