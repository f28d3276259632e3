// What naming an address must know of machine code. It goes by the file, not by the processor that
// we run on, so a run directory opens anywhere. Everything here is safe on any bytes.
#ifndef NESTPROF_SYMBOLS_ARCH_PROCESSOR_H
#define NESTPROF_SYMBOLS_ARCH_PROCESSOR_H

#include <gelf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct code_span {
    const uint8_t *bytes;
    uint64_t size, address; // the ELF address of its first byte
};

struct processor {
    // Relocations: to an address of 8 bytes, to one of 4, and to what an ifunc chooses.
    uint32_t to_word, to_half_word, to_chosen_function;
    size_t direct_call_size;
    // Where the call of that size goes; 0 if it is another instruction.
    uint64_t (*call_target)(struct code_span call);
    // The slot through which the stub around `address` jumps, or 0. `plt` is the whole section.
    uint64_t (*slot_of_stub)(struct code_span plt, const GElf_Shdr *header, uint64_t address);
    bool (*takes_address)(struct code_span function, uint64_t address);
};

extern const struct processor processor_aarch64, processor_x86_64;

// NULL for one that we do not know.
static inline const struct processor *processor_of(Elf *elf) {
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header))
        return NULL;
    return header.e_machine == EM_X86_64    ? &processor_x86_64
           : header.e_machine == EM_AARCH64 ? &processor_aarch64
                                            : NULL;
}

#endif
