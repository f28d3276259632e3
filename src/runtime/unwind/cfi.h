// Runs an FDE's call frame instructions, and applies their result. Safe on any bytes.
#ifndef NESTPROF_RUNTIME_UNWIND_CFI_H
#define NESTPROF_RUNTIME_UNWIND_CFI_H

#include "runtime/unwind/eh_frame.h"
#include "runtime/unwind/rule.h"

enum cfi_how {
    CFI_UNCHANGED,
    CFI_UNDEFINED,
    CFI_AT_OFFSET,     // stored at the CFA plus the operand
    CFI_IS_OFFSET,     // equal to the CFA plus the operand
    CFI_IN_REGISTER,   // the operand is a register
    CFI_AT_EXPRESSION, // the operand is the expression's distance from the FDE
    CFI_IS_EXPRESSION,
};

struct cfi_location {
    enum cfi_how how;
    int32_t operand;
};

// Where the caller's registers are, at one instruction.
struct cfi_row {
    struct cfi_location cfa; // CFI_IN_REGISTER (plus cfa_offset) or CFI_IS_EXPRESSION
    int32_t cfa_offset;
    struct cfi_location registers[ARCH_REGISTER_COUNT];
};

bool cfi_row_at(const struct fde *fde, uintptr_t pc, struct cfi_row *row);

// Whether the FDE has no instructions of its own, and so claims that the frame never changes.
bool cfi_is_empty(const struct fde *fde);

// The row as a rule. Only a simple rule has more than its kind set.
struct rule cfi_to_rule(const struct fde *fde, const struct cfi_row *row);

// Turns a complex rule into a realigned one, if the row is of that form.
bool cfi_to_realigned_rule(const struct fde *fde, const struct cfi_row *row, struct rule *rule);

// Replaces the registers with the caller's. They are unchanged on failure.
bool cfi_apply(const struct fde *fde, const struct cfi_row *row, struct reader *stack,
               struct arch_registers *registers);

#endif
