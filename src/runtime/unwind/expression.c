// The stack machine of DWARF 5, section 2.5.1.
#include "runtime/unwind/expression.h"

enum {
    OP_ADDR = 0x03,
    OP_DEREF = 0x06,
    OP_CONST1U = 0x08, // then signed and unsigned constants of 1, 2, 4 and 8 bytes
    OP_CONST8S = 0x0f,
    OP_CONSTU = 0x10,
    OP_CONSTS = 0x11,
    OP_DUP = 0x12,
    OP_DROP = 0x13,
    OP_OVER = 0x14,
    OP_PICK = 0x15,
    OP_SWAP = 0x16,
    OP_ROT = 0x17,
    OP_ABS = 0x19,
    OP_AND = 0x1a,
    OP_DIV = 0x1b,
    OP_MINUS = 0x1c,
    OP_MOD = 0x1d,
    OP_MUL = 0x1e,
    OP_NEG = 0x1f,
    OP_NOT = 0x20,
    OP_OR = 0x21,
    OP_PLUS = 0x22,
    OP_PLUS_UCONST = 0x23,
    OP_SHL = 0x24,
    OP_SHR = 0x25,
    OP_SHRA = 0x26,
    OP_XOR = 0x27,
    OP_BRA = 0x28,
    OP_EQ = 0x29,
    OP_GE = 0x2a,
    OP_GT = 0x2b,
    OP_LE = 0x2c,
    OP_LT = 0x2d,
    OP_NE = 0x2e,
    OP_SKIP = 0x2f,
    OP_LIT0 = 0x30,
    OP_LIT31 = 0x4f,
    OP_BREG0 = 0x70,
    OP_BREG31 = 0x8f,
    OP_BREGX = 0x92,
    OP_DEREF_SIZE = 0x94,
    OP_NOP = 0x96,

    STACK_SIZE = 16,
    MOST_STEPS = 256, // branches can loop
};

// Any error is recorded as a failure of `code`.
struct evaluator {
    const struct expression_input *input;
    struct cursor code;
    uintptr_t code_start;
    uint64_t stack[STACK_SIZE];
    size_t depth;
};

static uint64_t fail(struct evaluator *state) {
    state->code.failed = true;
    return 0;
}

static void push(struct evaluator *state, uint64_t value) {
    if (state->depth == STACK_SIZE)
        fail(state);
    else
        state->stack[state->depth++] = value;
}

static uint64_t pop(struct evaluator *state) {
    return state->depth ? state->stack[--state->depth] : fail(state);
}

static uint64_t peek(struct evaluator *state, uint64_t below) {
    return below < state->depth ? state->stack[state->depth - 1 - below] : fail(state);
}

// Moves the top value under the `count` values below it.
static void sink(struct evaluator *state, size_t count) {
    uint64_t top = peek(state, 0);
    if (count >= state->depth) {
        fail(state);
        return;
    }
    for (size_t i = 1; i <= count; i++)
        state->stack[state->depth - i] = state->stack[state->depth - i - 1];
    state->stack[state->depth - 1 - count] = top;
}

static uint64_t load(struct evaluator *state, uint64_t size) {
    if (size > sizeof(uint64_t))
        return fail(state);
    struct cursor memory = cursor_at(state->input->memory, pop(state), size);
    uint64_t value = cursor_unsigned(&memory, size);
    return memory.failed ? fail(state) : value;
}

static uint64_t register_plus_offset(struct evaluator *state, uint64_t number) {
    uintptr_t value;
    if (number < ARCH_REGISTER_COUNT)
        value = state->input->registers->value[number];
    else if (!arch_other_register(number, &value))
        return fail(state);
    return value + (uint64_t)cursor_sleb(&state->code);
}

static void branch(struct evaluator *state, bool taken) {
    uint64_t distance = (uint64_t)cursor_signed(&state->code, 2);
    uintptr_t target = state->code.at + (taken ? distance : 0);
    if (target < state->code_start || target > state->code.end)
        fail(state);
    else
        state->code.at = target;
}

static uint64_t binary(struct evaluator *state, unsigned opcode) {
    uint64_t right = pop(state), left = pop(state);
    int64_t signed_left = (int64_t)left, signed_right = (int64_t)right;
    switch (opcode) {
    case OP_AND:
        return left & right;
    case OP_OR:
        return left | right;
    case OP_XOR:
        return left ^ right;
    case OP_PLUS:
        return left + right;
    case OP_MINUS:
        return left - right;
    case OP_MUL:
        return left * right;
    case OP_DIV:
        if (signed_right == -1) // the most negative number over -1 would trap
            return -left;
        return right ? (uint64_t)(signed_left / signed_right) : fail(state);
    case OP_MOD:
        return right ? left % right : fail(state);
    case OP_SHL:
        return right < 64 ? left << right : 0;
    case OP_SHR:
        return right < 64 ? left >> right : 0;
    case OP_SHRA:
        return (uint64_t)(signed_left >> (right < 64 ? right : 63));
    case OP_EQ:
        return left == right;
    case OP_NE:
        return left != right;
    case OP_GE:
        return signed_left >= signed_right;
    case OP_GT:
        return signed_left > signed_right;
    case OP_LE:
        return signed_left <= signed_right;
    case OP_LT:
        return signed_left < signed_right;
    default:
        return fail(state);
    }
}

// The value that an operation pushes.
static uint64_t compute(struct evaluator *state, unsigned opcode) {
    struct cursor *code = &state->code;
    if (opcode >= OP_LIT0 && opcode <= OP_LIT31)
        return opcode - OP_LIT0;
    if (opcode >= OP_BREG0 && opcode <= OP_BREG31)
        return register_plus_offset(state, opcode - OP_BREG0);
    if (opcode >= OP_CONST1U && opcode <= OP_CONST8S) {
        size_t size = (size_t)1 << (opcode - OP_CONST1U) / 2;
        return opcode & 1 ? (uint64_t)cursor_signed(code, size) : cursor_unsigned(code, size);
    }
    switch (opcode) {
    case OP_ADDR:
        return cursor_unsigned(code, sizeof(uintptr_t));
    case OP_CONSTU:
        return cursor_uleb(code);
    case OP_CONSTS:
        return (uint64_t)cursor_sleb(code);
    case OP_BREGX:
        return register_plus_offset(state, cursor_uleb(code));
    case OP_DEREF:
        return load(state, sizeof(uintptr_t));
    case OP_DEREF_SIZE:
        return load(state, cursor_unsigned(code, 1));
    case OP_DUP:
        return peek(state, 0);
    case OP_OVER:
        return peek(state, 1);
    case OP_PICK:
        return peek(state, cursor_unsigned(code, 1));
    case OP_ABS:
        return (int64_t)peek(state, 0) < 0 ? -pop(state) : pop(state);
    case OP_NEG:
        return -pop(state);
    case OP_NOT:
        return ~pop(state);
    case OP_PLUS_UCONST:
        return pop(state) + cursor_uleb(code);
    default:
        return binary(state, opcode);
    }
}

static void operate(struct evaluator *state, unsigned opcode) {
    if (opcode == OP_DROP)
        pop(state);
    else if (opcode == OP_SWAP || opcode == OP_ROT)
        sink(state, opcode == OP_SWAP ? 1 : 2);
    else if (opcode == OP_SKIP || opcode == OP_BRA)
        branch(state, opcode == OP_SKIP || pop(state) != 0);
    else if (opcode != OP_NOP)
        push(state, compute(state, opcode));
}

bool expression_evaluate(struct cursor block, const struct expression_input *input,
                         uintptr_t *result) {
    struct evaluator state = {.input = input, .code = cursor_take(&block, cursor_uleb(&block))};
    state.code_start = state.code.at;
    push(&state, input->cfa);
    for (size_t steps = 0; cursor_has_more(&state.code); steps++) {
        if (steps == MOST_STEPS)
            return false;
        operate(&state, (unsigned)cursor_unsigned(&state.code, 1));
    }
    *result = pop(&state);
    return !state.code.failed;
}

bool expression_is_offset(struct cursor block, unsigned base, bool loads, int64_t *offset) {
    struct cursor code = cursor_take(&block, cursor_uleb(&block));
    if (cursor_unsigned(&code, 1) != OP_BREG0 + base)
        return false;
    *offset = cursor_sleb(&code);
    return (!loads || cursor_unsigned(&code, 1) == OP_DEREF) && !code.failed && code.at == code.end;
}
