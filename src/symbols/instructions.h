// What a processor was doing when it was interrupted at an address of an x86-64 binary.
#ifndef NESTPROF_SYMBOLS_INSTRUCTIONS_H
#define NESTPROF_SYMBOLS_INSTRUCTIONS_H

#include "model/instruction_mix.h"

struct binary;
struct decoded_code; // a binary's cache

// The kind of the instruction that ran before the one at `address`, since an interrupt waits for
// the slow instruction to finish. Where a jump may have led there, it is of no particular kind.
// NO_ID without the file, for another architecture or an address in no function, and without Zydis.
uint32_t instruction_before(struct binary *binary, uint64_t address);

void decoded_code_free(struct decoded_code *code); // accepts NULL

#endif
