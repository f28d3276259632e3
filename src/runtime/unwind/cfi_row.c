// Uses a row of call frame information: directly, or by shrinking it to a rule.
#include "runtime/unwind/cfi.h"

#include "runtime/unwind/expression.h"

static bool is_register(int32_t operand) {
    return operand >= 0 && operand < ARCH_REGISTER_COUNT;
}

static bool to_slot(struct cfi_location location, arch_slot *slot) {
    const int32_t word = sizeof(uintptr_t);
    if (location.how == CFI_UNCHANGED || location.how == CFI_UNDEFINED)
        return true;
    *slot = (arch_slot)(location.operand / word);
    return location.how == CFI_AT_OFFSET && *slot != 0 && *slot * word == location.operand;
}

struct rule cfi_to_rule(const struct fde *fde, const struct cfi_row *row) {
    struct cfi_location return_address = row->registers[fde->return_column];
    if (return_address.how == CFI_UNDEFINED)
        return (struct rule){.kind = RULE_ROOT};
    if (fde->signal_frame)
        return (struct rule){.kind = RULE_SIGNAL};

    struct rule rule = {
        .kind = RULE_SIMPLE, .base = (uint8_t)row->cfa.operand, .offset = row->cfa_offset};
    bool is_in_link =
        ARCH_HAS_LINK && fde->return_column == ARCH_LINK && return_address.how == CFI_UNCHANGED;
    bool simple = row->cfa.how == CFI_IN_REGISTER && is_register(row->cfa.operand) &&
                  row->registers[ARCH_SP].how == CFI_UNCHANGED &&
                  (return_address.how == CFI_AT_OFFSET || is_in_link) &&
                  to_slot(return_address, &rule.return_slot);
    for (size_t i = 0; simple && i < ARCH_PRESERVED_COUNT; i++)
        simple = to_slot(row->registers[arch_preserved[i]], &rule.saved_slot[i]);
    return simple ? rule : (struct rule){.kind = RULE_COMPLEX};
}

static struct cursor expression_of(const struct fde *fde, struct cfi_location location) {
    return cursor_at(fde->program.reader, fde->address + (uintptr_t)location.operand, SIZE_MAX);
}

static bool to_frame_offset(const struct fde *fde, struct cfi_location location, int32_t *offset) {
    int64_t wide;
    if (!expression_is_offset(expression_of(fde, location), arch_preserved[ARCH_PRESERVED_FP],
                              location.how == CFI_IS_EXPRESSION, &wide))
        return false;
    *offset = (int16_t)wide;
    return *offset == wide;
}

bool cfi_to_realigned_rule(const struct fde *fde, const struct cfi_row *row, struct rule *rule) {
    struct rule made = {.kind = RULE_REALIGNED, .base = arch_preserved[ARCH_PRESERVED_FP]};
    struct cfi_location return_address = row->registers[fde->return_column];
    if (row->cfa.how != CFI_IS_EXPRESSION || !to_frame_offset(fde, row->cfa, &made.offset) ||
        row->registers[ARCH_SP].how != CFI_UNCHANGED || return_address.how != CFI_AT_OFFSET ||
        !to_slot(return_address, &made.return_slot))
        return false;
    for (size_t i = 0; i < ARCH_PRESERVED_COUNT; i++) {
        struct cfi_location saved = row->registers[arch_preserved[i]];
        int32_t offset;
        if (saved.how == CFI_UNCHANGED)
            continue;
        if (saved.how != CFI_AT_EXPRESSION || !to_frame_offset(fde, saved, &offset) ||
            !to_slot((struct cfi_location){CFI_AT_OFFSET, offset - (int32_t)sizeof(uintptr_t)},
                     &made.saved_slot[i]))
            return false;
    }
    *rule = made;
    return true;
}

// Leaves `value` alone where the register is unchanged or undefined.
static bool locate(const struct fde *fde, struct cfi_location location,
                   const struct expression_input *input, uintptr_t *value) {
    uintptr_t operand = (uintptr_t)location.operand, address;
    struct cursor expression = expression_of(fde, location);
    switch (location.how) {
    case CFI_AT_OFFSET:
        return reader_word(input->memory, input->cfa + operand, value);
    case CFI_IS_OFFSET:
        *value = input->cfa + operand;
        return true;
    case CFI_IN_REGISTER:
        if (!is_register(location.operand))
            return false;
        *value = input->registers->value[operand];
        return true;
    case CFI_AT_EXPRESSION:
        return expression_evaluate(expression, input, &address) &&
               reader_word(input->memory, address, value);
    case CFI_IS_EXPRESSION:
        return expression_evaluate(expression, input, value);
    default:
        return true;
    }
}

bool cfi_apply(const struct fde *fde, const struct cfi_row *row, struct reader *stack,
               struct arch_registers *registers) {
    struct expression_input input = {.registers = registers, .memory = stack};
    uintptr_t cfa = 0;
    if (row->cfa.how == CFI_UNCHANGED || !locate(fde, row->cfa, &input, &cfa))
        return false;
    input.cfa = row->cfa.how == CFI_IN_REGISTER ? cfa + (uintptr_t)row->cfa_offset : cfa;

    struct arch_registers caller = *registers;
    caller.value[ARCH_SP] = input.cfa;
    for (size_t i = 0; i < ARCH_REGISTER_COUNT; i++) {
        // In an epilogue, the stated place of a register that is already restored can be nonsense.
        if (locate(fde, row->registers[i], &input, &caller.value[i]))
            continue;
        if (i == ARCH_SP || i == fde->return_column)
            return false;
        caller.value[i] = registers->value[i];
    }
    caller.value[ARCH_PC] = arch_plain_address(caller.value[fde->return_column]);
    if (ARCH_HAS_LINK && !fde->signal_frame)
        caller.value[ARCH_LINK] = 0; // the call took it
    *registers = caller;
    return true;
}
