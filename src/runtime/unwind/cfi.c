// The call frame instructions of DWARF 5, section 6.4.2.
#include "runtime/unwind/cfi.h"

enum {
    CFA_NOP = 0x00,
    CFA_SET_LOC = 0x01,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2 = 0x03,
    CFA_ADVANCE_LOC4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEF_CFA = 0x0c,
    CFA_DEF_CFA_REGISTER = 0x0d,
    CFA_DEF_CFA_OFFSET = 0x0e,
    CFA_DEF_CFA_EXPRESSION = 0x0f,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_EXTENDED_SF = 0x11,
    CFA_DEF_CFA_SF = 0x12,
    CFA_DEF_CFA_OFFSET_SF = 0x13,
    CFA_VAL_OFFSET = 0x14,
    CFA_VAL_OFFSET_SF = 0x15,
    CFA_VAL_EXPRESSION = 0x16,
    CFA_NEGATE_RA_STATE_WITH_PC = 0x2c,
    CFA_NEGATE_RA_STATE = 0x2d,
    CFA_GNU_ARGS_SIZE = 0x2e,
    CFA_GNU_NEGATIVE_OFFSET_EXTENDED = 0x2f,
    // These three hold an operand in their low six bits.
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    CFA_OPERAND_MASK = 0x3f,

    MOST_REMEMBERED = 4, // compilers nest one deep
};

struct machine {
    const struct fde *fde;
    struct cursor program;
    uintptr_t location;
    struct cfi_row row, initial, remembered[MOST_REMEMBERED];
    size_t remembered_count;
};

static int32_t narrow(struct machine *machine, uint64_t value) {
    if ((int64_t)value != (int32_t)value)
        machine->program.failed = true;
    return (int32_t)value;
}

static uint64_t factored(struct machine *machine) {
    return cursor_uleb(&machine->program) * machine->fde->data_factor;
}

static uint64_t signed_factored(struct machine *machine) {
    return (uint64_t)cursor_sleb(&machine->program) * machine->fde->data_factor;
}

// Passes an expression, and gives its distance from the FDE.
static uint64_t expression(struct machine *machine) {
    uint64_t distance = machine->program.at - machine->fde->address;
    cursor_skip(&machine->program, cursor_uleb(&machine->program));
    return distance;
}

// Vector registers and the like are of no use to a walk, and are ignored.
static void set(struct machine *machine, uint64_t column, enum cfi_how how, uint64_t operand) {
    if (column < ARCH_REGISTER_COUNT)
        machine->row.registers[column] = (struct cfi_location){how, narrow(machine, operand)};
}

static void restore(struct machine *machine, uint64_t column) {
    if (column < ARCH_REGISTER_COUNT)
        machine->row.registers[column] = machine->initial.registers[column];
}

static void set_cfa(struct machine *machine, enum cfi_how how, uint64_t operand) {
    machine->row.cfa = (struct cfi_location){how, narrow(machine, operand)};
}

static bool run_register_instruction(struct machine *machine, unsigned opcode) {
    uint64_t column = cursor_uleb(&machine->program);
    switch (opcode) {
    case CFA_OFFSET_EXTENDED:
        set(machine, column, CFI_AT_OFFSET, factored(machine));
        return true;
    case CFA_OFFSET_EXTENDED_SF:
        set(machine, column, CFI_AT_OFFSET, signed_factored(machine));
        return true;
    case CFA_GNU_NEGATIVE_OFFSET_EXTENDED:
        set(machine, column, CFI_AT_OFFSET, -factored(machine));
        return true;
    case CFA_VAL_OFFSET:
        set(machine, column, CFI_IS_OFFSET, factored(machine));
        return true;
    case CFA_VAL_OFFSET_SF:
        set(machine, column, CFI_IS_OFFSET, signed_factored(machine));
        return true;
    case CFA_RESTORE_EXTENDED:
        restore(machine, column);
        return true;
    case CFA_UNDEFINED:
        set(machine, column, CFI_UNDEFINED, 0);
        return true;
    case CFA_SAME_VALUE:
        set(machine, column, CFI_UNCHANGED, 0);
        return true;
    case CFA_REGISTER:
        set(machine, column, CFI_IN_REGISTER, cursor_uleb(&machine->program));
        return true;
    case CFA_EXPRESSION:
        set(machine, column, CFI_AT_EXPRESSION, expression(machine));
        return true;
    case CFA_VAL_EXPRESSION:
        set(machine, column, CFI_IS_EXPRESSION, expression(machine));
        return true;
    default:
        return false;
    }
}

static bool run_cfa_instruction(struct machine *machine, unsigned opcode) {
    struct cursor *program = &machine->program;
    if (opcode == CFA_DEF_CFA_EXPRESSION)
        set_cfa(machine, CFI_IS_EXPRESSION, expression(machine));
    if (opcode == CFA_DEF_CFA || opcode == CFA_DEF_CFA_SF || opcode == CFA_DEF_CFA_REGISTER)
        set_cfa(machine, CFI_IN_REGISTER, cursor_uleb(program));
    if (opcode == CFA_DEF_CFA || opcode == CFA_DEF_CFA_OFFSET)
        machine->row.cfa_offset = narrow(machine, cursor_uleb(program));
    if (opcode == CFA_DEF_CFA_SF || opcode == CFA_DEF_CFA_OFFSET_SF)
        machine->row.cfa_offset = narrow(machine, signed_factored(machine));
    return true;
}

static bool run_instruction(struct machine *machine, unsigned opcode) {
    struct cursor *program = &machine->program;
    unsigned operand = opcode & CFA_OPERAND_MASK;
    switch (opcode > CFA_OPERAND_MASK ? opcode - operand : opcode) {
    case CFA_NOP:
        return true;
    case CFA_ADVANCE_LOC:
        machine->location += operand * machine->fde->code_factor;
        return true;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        machine->location +=
            cursor_unsigned(program, 1U << (opcode - CFA_ADVANCE_LOC1)) * machine->fde->code_factor;
        return true;
    case CFA_SET_LOC:
        machine->location = eh_frame_pointer(program, machine->fde->pointer_encoding);
        return true;
    case CFA_OFFSET:
        set(machine, operand, CFI_AT_OFFSET, factored(machine));
        return true;
    case CFA_RESTORE:
        restore(machine, operand);
        return true;
    case CFA_REMEMBER_STATE:
        if (machine->remembered_count == MOST_REMEMBERED)
            return false;
        machine->remembered[machine->remembered_count++] = machine->row;
        return true;
    case CFA_RESTORE_STATE:
        if (machine->remembered_count == 0)
            return false;
        machine->row = machine->remembered[--machine->remembered_count];
        return true;
    case CFA_NEGATE_RA_STATE:
    case CFA_NEGATE_RA_STATE_WITH_PC:
        return ARCH_SIGNS_RETURNS; // every return address is stripped, signed or not
    case CFA_GNU_ARGS_SIZE:
        cursor_uleb(program);
        return true;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
    case CFA_DEF_CFA_REGISTER:
    case CFA_DEF_CFA_OFFSET:
    case CFA_DEF_CFA_OFFSET_SF:
    case CFA_DEF_CFA_EXPRESSION:
        return run_cfa_instruction(machine, opcode);
    default:
        return run_register_instruction(machine, opcode);
    }
}

static bool run(struct machine *machine, struct cursor program, uintptr_t pc) {
    machine->program = program;
    while (cursor_has_more(&machine->program) && machine->location <= pc)
        if (!run_instruction(machine, (unsigned)cursor_unsigned(&machine->program, 1)))
            return false;
    return !machine->program.failed;
}

bool cfi_row_at(const struct fde *fde, uintptr_t pc, struct cfi_row *row) {
    struct machine machine = {.fde = fde, .location = fde->start};
    if (fde->return_column >= ARCH_REGISTER_COUNT || !run(&machine, fde->common_program, pc))
        return false;
    machine.initial = machine.row;
    if (!run(&machine, fde->program, pc))
        return false;
    *row = machine.row;
    return true;
}

bool cfi_is_empty(const struct fde *fde) {
    struct cursor program = fde->program;
    while (cursor_has_more(&program))
        if (cursor_unsigned(&program, 1) != CFA_NOP)
            return false;
    return true;
}
