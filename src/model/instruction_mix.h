// Which kinds of instruction a rank's samples fell on, as extras. Equal records add up. Samples in
// code that could not be decoded have none.
#ifndef NESTPROF_MODEL_INSTRUCTION_MIX_H
#define NESTPROF_MODEL_INSTRUCTION_MIX_H

#include "model/extras.h"

// The kind of an instruction is one of these, plus at most one flag. Files store the numbers.
enum floating_point {
    FLOATING_NONE,
    FLOATING_SCALAR,
    FLOATING_SCALAR_IN_LOOP,
    FLOATING_128, // packed, in so many bits
    FLOATING_256,
    FLOATING_512,
    FLOATING_KINDS
};

enum {
    INSTRUCTION_FLOATING = 7, // the mask of an enum floating_point
    INSTRUCTION_MEMORY = 8,
    INSTRUCTION_DIVISION = 16, // or a square root
};

struct sampled_instructions {
    double samples; // a fraction where a worker's path is shared among callers
    uint32_t thread;
    uint32_t node; // of extras_sample_table, without a state
    uint32_t kind;
};

extern const struct extra_kind instruction_mix_kind;

#endif
