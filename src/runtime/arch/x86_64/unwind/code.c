// Recognises the few x86-64 instructions that matter where unwind data is missing.
#include "runtime/unwind/arch.h"

#include <sys/syscall.h>

enum {
    LONGEST_CALL = 7, // without prefixes
    DWARF_RAX = 0,
    WORD = 8,
};

static const uint32_t endbr64 = 0xfa1e0ff3;

// The length of `call *operand` (FF /2), from its ModRM and SIB bytes.
static size_t indirect_call_length(uint8_t modrm, uint8_t sib) {
    unsigned mode = modrm >> 6, base = modrm & 7;
    if (mode == 3)
        return 2;
    size_t length = 2;
    if (base == 4) {
        length++;
        base = sib & 7;
    }
    if (mode == 1)
        return length + 1;
    return mode == 2 || base == 5 ? length + 4 : length;
}

enum call_kind arch_call_before(struct reader *code, uintptr_t return_address, uintptr_t *target) {
    // The bytes are read backwards, since generated code may begin right after an unmapped page.
    uint8_t bytes[LONGEST_CALL + 1] = {0};
    uint8_t *end = bytes + LONGEST_CALL;
    size_t known = 0;
    while (known < LONGEST_CALL && reader_byte(code, return_address - known - 1, end - known - 1))
        known++;

    if (end[-5] == 0xe8) {
        struct cursor operand = cursor_at(code, return_address - 4, 4);
        *target = return_address + (uintptr_t)cursor_signed(&operand, 4);
        uint8_t first;
        if (reader_byte(code, *target, &first))
            return CALL_DIRECT;
    }
    for (size_t length = 2; length <= known; length++) {
        const uint8_t *call = end - length;
        if (call[0] == 0xff && (call[1] & 0x38) == 0x10 &&
            indirect_call_length(call[1], call[2]) == length)
            return CALL_INDIRECT;
    }
    return CALL_NONE;
}

// Consumes the next `size` bytes if, read as a little-endian number, they are `expected`.
static bool accept(struct cursor *cursor, size_t size, uint32_t expected) {
    struct cursor ahead = *cursor;
    if (cursor_unsigned(&ahead, size) != expected || ahead.failed)
        return false;
    *cursor = ahead;
    return true;
}

bool arch_is_jump_stub(struct reader *code, uintptr_t address) {
    struct cursor cursor = cursor_at(code, address, 8);
    accept(&cursor, 4, endbr64);
    accept(&cursor, 1, 0xf2);          // bnd
    return accept(&cursor, 2, 0x25ff); // jmp *offset(%rip)
}

// The runtime is built with -fno-plt.
bool arch_calls_import(struct reader *code, uintptr_t return_address) {
    struct cursor cursor = cursor_at(code, return_address - 6, 2);
    return accept(&cursor, 2, 0x15ff); // call *offset(%rip)
}

bool arch_is_signal_return(struct reader *code, uintptr_t address) {
    struct cursor cursor = cursor_at(code, address, 9);
    return accept(&cursor, 3, 0xc0c748) && accept(&cursor, 4, SYS_rt_sigreturn) && // mov $, %rax
           accept(&cursor, 2, 0x050f);                                             // syscall
}

// Notes that the register, numbered as instructions do, is stored at `offset` above sp.
static void note_saved(struct rule *rule, unsigned machine_number, int64_t offset) {
    static const uint8_t preserved[ARCH_PRESERVED_COUNT] = {3, 5, 12, 13, 14, 15};
    int64_t slot = (offset - rule->offset) / WORD;
    for (size_t i = 0; i < ARCH_PRESERVED_COUNT; i++)
        if (preserved[i] == machine_number && !rule->saved_slot[i] && slot >= INT8_MIN && slot < 0)
            rule->saved_slot[i] = (int8_t)slot;
}

static bool read_push(struct cursor cursor, struct cursor *next, struct rule *rule) {
    unsigned high = accept(&cursor, 1, 0x41) ? 8 : 0;
    unsigned opcode = (unsigned)cursor_unsigned(&cursor, 1);
    if ((opcode & 0xf8) != 0x50)
        return false;
    rule->offset += WORD;
    note_saved(rule, high + (opcode & 7), 0);
    *next = cursor;
    return true;
}

// sub $size, %rsp
static bool read_reserve(struct cursor cursor, struct cursor *next, struct rule *rule) {
    size_t width = accept(&cursor, 3, 0xec8348) ? 1 : accept(&cursor, 3, 0xec8148) ? 4 : 0;
    int64_t size = width ? cursor_signed(&cursor, width) : 0;
    if (size <= 0 || size > 1 << 24)
        return false;
    rule->offset += (int32_t)size;
    *next = cursor;
    return true;
}

// mov %register, offset(%rsp)
static bool read_store(struct cursor cursor, struct cursor *next, struct rule *rule) {
    unsigned high = accept(&cursor, 2, 0x894c) ? 8 : 0;
    if (!high && !accept(&cursor, 2, 0x8948))
        return false;
    unsigned modrm = (unsigned)cursor_unsigned(&cursor, 1), mode = modrm >> 6;
    if (mode == 3 || (modrm & 7) != 4 || !accept(&cursor, 1, 0x24))
        return false;
    int64_t offset = mode == 0 ? 0 : cursor_signed(&cursor, mode == 1 ? 1 : 4);
    note_saved(rule, high + (modrm >> 3 & 7), offset);
    *next = cursor;
    return true;
}

static struct rule rule_at_entry(void) {
    return (struct rule){.kind = RULE_SIMPLE, .base = ARCH_SP, .offset = WORD, .return_slot = -1};
}

bool arch_rule_from_prologue(struct reader *code, uintptr_t start, uintptr_t pc,
                             struct rule *rule) {
    struct cursor cursor = cursor_at(code, start, pc - start < 128 ? pc - start : 128);
    accept(&cursor, 4, endbr64);
    *rule = rule_at_entry();
    while (read_push(cursor, &cursor, rule) || read_reserve(cursor, &cursor, rule) ||
           read_store(cursor, &cursor, rule))
        continue;
    return rule->offset > WORD;
}

// libc's clone has no unwind data for the part that parent and child both run.
bool arch_rule_in_stub(struct reader *code, const struct arch_registers *registers,
                       struct rule *rule) {
    static const uint8_t instruction_offsets[] = {0, 2, 5, 7, 9};
    for (size_t i = 0; i < sizeof instruction_offsets; i++) {
        // syscall; test %rax, %rax; jl error; jz child; ret
        struct cursor at = cursor_at(code, registers->value[ARCH_PC] - instruction_offsets[i], 10);
        if (!accept(&at, 2, 0x050f) || !accept(&at, 4, 0x7cc08548))
            continue;
        cursor_skip(&at, 1);
        if (!accept(&at, 3, 0xc30174))
            continue;
        *rule = rule_at_entry();
        if (registers->value[DWARF_RAX] == 0)
            rule->kind = RULE_ROOT;
        return true;
    }
    return false;
}

// Instructions vary in length, so finding the next would take a whole decoder.
bool arch_rule_from_epilogue(struct reader *code, uintptr_t pc, struct rule *rule) {
    (void)code, (void)pc, (void)rule;
    return false;
}

// Here it has always had unwind data.
bool arch_starts_program(struct reader *code, uintptr_t entry, uintptr_t address) {
    (void)code, (void)entry, (void)address;
    return false;
}

bool arch_is_return(struct reader *code, uintptr_t address) {
    struct cursor cursor = cursor_at(code, address, 1);
    return accept(&cursor, 1, 0xc3) || accept(&cursor, 1, 0xc2);
}

bool arch_sets_frame_pointer(struct reader *code, uintptr_t start, uintptr_t pc) {
    struct cursor cursor = cursor_at(code, start, pc - start);
    accept(&cursor, 4, endbr64);
    // push %rbp; mov %rsp, %rbp, in either encoding
    return accept(&cursor, 4, 0xe5894855) || accept(&cursor, 4, 0xec8b4855);
}

struct rule arch_rule_of_frame_pointer(void) {
    return (struct rule){.kind = RULE_SIMPLE,
                         .base = ARCH_FP,
                         .offset = 2 * WORD,
                         .return_slot = -1,
                         .saved_slot = {0, -2}};
}

bool arch_rule_in_trampoline(struct reader *code, uintptr_t pc, struct rule *rule) {
    // Where each instruction starts, the likeliest first.
    static const uint8_t moving_offsets[] = {6, 4, 0, 10}, pushing_offsets[] = {6, 4, 1, 0, 7};
    *rule = rule_at_entry();
    struct cursor landing = cursor_at(code, pc, 4);
    pc += accept(&landing, 4, endbr64) ? 4 : 0;
    for (size_t i = 0; i < sizeof moving_offsets; i++) {
        // sub $8, %rsp; call *%rcx; add $8, %rsp; ret
        struct cursor at = cursor_at(code, pc - moving_offsets[i], 11);
        if (accept(&at, 4, 0x08ec8348) && accept(&at, 2, 0xd1ff) && accept(&at, 4, 0x08c48348) &&
            accept(&at, 1, 0xc3)) {
            rule->offset += moving_offsets[i] % 10 ? WORD : 0;
            return true;
        }
    }
    for (size_t i = 0; i < sizeof pushing_offsets; i++) {
        // push %rbp; mov %rsp, %rbp; call *%rcx; pop %rbp; ret
        struct cursor at = cursor_at(code, pc - pushing_offsets[i], 8);
        if (accept(&at, 4, 0xe5894855) && accept(&at, 4, 0xc35dd1ff)) {
            if (pushing_offsets[i] % 7) {
                *rule = arch_rule_of_frame_pointer();
                rule->base = ARCH_SP;
            }
            return true;
        }
    }
    *rule = (struct rule){.kind = RULE_MISSING};
    return false;
}
