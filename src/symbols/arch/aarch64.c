#include "symbols/arch/processor.h"

#include <string.h>

enum {
    INSTRUCTION_SIZE = 4,
    LONGEST_STUB = 6, // instructions
    REGISTERS = 32,
    PAGE_BITS = 12, // of adrp, whatever the size of a page
};

// 0, which is no instruction, outside the code.
static uint32_t fetch(struct code_span code, uint64_t address) {
    uint32_t instruction = 0;
    uint64_t offset = address - code.address;
    if (offset < code.size && code.size - offset >= sizeof instruction)
        memcpy(&instruction, code.bytes + offset, sizeof instruction);
    return instruction;
}

static uint64_t with_sign(uint32_t value, unsigned bits) {
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

static uint64_t call_target(struct code_span call) {
    uint32_t instruction = fetch(call, call.address);
    bool is_call = instruction >> 26 == 0x25 && call.address % INSTRUCTION_SIZE == 0; // bl
    return is_call ? call.address + with_sign(instruction, 26) * INSTRUCTION_SIZE : 0;
}

static bool forms_address(uint32_t instruction) { // adr, adrp
    return (instruction & 0x1f000000) == 0x10000000;
}

static uint64_t address_formed(uint32_t instruction, uint64_t address) {
    uint64_t distance = with_sign((instruction >> 5) << 2 | (instruction >> 29 & 3), 21);
    return instruction >> 31 ? ((address >> PAGE_BITS) + distance) << PAGE_BITS
                             : address + distance;
}

static uint32_t number_added(uint32_t instruction) {
    return instruction >> 10 & 0xfff;
}

// A stub is "[bti c] adrp x16, slot; ldr x17, [x16, slot]; add x16, x16, slot; [autia1716] br x17".
static uint64_t slot_of_stub(struct code_span plt, const GElf_Shdr *header, uint64_t address) {
    const uint32_t jump = 0xd61f0220, load = 0xf9400211, load_mask = 0xffc003ff;
    (void)header;
    uint64_t at = address - address % INSTRUCTION_SIZE;
    for (int i = 0; fetch(plt, at) != jump; i++, at += INSTRUCTION_SIZE)
        if (i == LONGEST_STUB)
            return 0;
    for (int i = 0; (fetch(plt, at) & load_mask) != load; i++, at -= INSTRUCTION_SIZE)
        if (i == LONGEST_STUB)
            return 0;
    uint64_t before = at - INSTRUCTION_SIZE;
    return address_formed(fetch(plt, before), before) +
           number_added(fetch(plt, at)) * sizeof(uint64_t);
}

// By an adr, or by an adrp and a later add.
static bool takes_address(struct code_span function, uint64_t address) {
    uint32_t holds_page = 0; // a bit for each register that was last given the address's page
    for (uint64_t offset = 0; offset < function.size; offset += INSTRUCTION_SIZE) {
        uint32_t instruction = fetch(function, function.address + offset);
        uint32_t target = 1U << instruction % REGISTERS,
                 source = 1U << (instruction >> 5) % REGISTERS;
        uint64_t formed = address_formed(instruction, function.address + offset);
        bool is_sum = instruction >> 22 == 0x244; // add, of 64 bits
        if (forms_address(instruction) && instruction >> 31)
            holds_page =
                (formed ^ address) >> PAGE_BITS ? holds_page & ~target : holds_page | target;
        else if ((forms_address(instruction) && formed == address) ||
                 (is_sum && (holds_page & source) &&
                  number_added(instruction) == address % (1U << PAGE_BITS)))
            return true;
    }
    return false;
}

const struct processor processor_aarch64 = {.to_word = R_AARCH64_ABS64,
                                            .to_half_word = R_AARCH64_ABS32,
                                            .to_chosen_function = R_AARCH64_IRELATIVE,
                                            .direct_call_size = INSTRUCTION_SIZE,
                                            .call_target = call_target,
                                            .slot_of_stub = slot_of_stub,
                                            .takes_address = takes_address};
