#include "symbols/arch/processor.h"

#include <string.h>

enum {
    CALL = 0xe8,
    CALL_SIZE = 5
};

static uint64_t call_target(struct code_span call) {
    int32_t distance;
    memcpy(&distance, call.bytes + 1, sizeof distance);
    return *call.bytes == CALL ? call.address + CALL_SIZE + (uint64_t)(int64_t)distance : 0;
}

// A stub is "[endbr64] [bnd] jmp *slot(%rip)".
static uint64_t slot_of_stub(struct code_span plt, const GElf_Shdr *header, uint64_t address) {
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa}, bnd = 0xf2, jump[] = {0xff, 0x25};
    size_t size = header->sh_entsize == 8 || header->sh_addralign == 8 ? 8 : 16;
    uint64_t offset = (address - plt.address) / size * size;
    if (offset > plt.size || size > plt.size - offset)
        return 0;
    const uint8_t *stub = plt.bytes + offset;
    int32_t distance;
    size_t at = memcmp(stub, endbr64, sizeof endbr64) ? 0 : sizeof endbr64;
    at += stub[at] == bnd;
    size_t end = at + sizeof jump + sizeof distance;
    if (end > size || memcmp(stub + at, jump, sizeof jump) != 0)
        return 0;
    memcpy(&distance, stub + at + sizeof jump, sizeof distance);
    return plt.address + offset + end + (uint64_t)(int64_t)distance;
}

// As the operand of a `mov` to a register, or of a `lea` that is relative to its own end.
static bool takes_address(struct code_span function, uint64_t address) {
    for (uint64_t end = 1 + sizeof(uint32_t); end <= function.size; end++) {
        uint32_t operand;
        memcpy(&operand, function.bytes + end - sizeof operand, sizeof operand);
        uint8_t before = function.bytes[end - sizeof operand - 1];
        if (((before & 0xf8) == 0xb8 && operand == address) ||
            ((before & 0xc7) == 5 && operand == (uint32_t)(address - (function.address + end))))
            return true;
    }
    return false;
}

const struct processor processor_x86_64 = {.to_word = R_X86_64_64,
                                           .to_half_word = R_X86_64_32,
                                           .to_chosen_function = R_X86_64_IRELATIVE,
                                           .direct_call_size = CALL_SIZE,
                                           .call_target = call_target,
                                           .slot_of_stub = slot_of_stub,
                                           .takes_address = takes_address};
