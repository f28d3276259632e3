// Real functions with debug information, for the generated stacks to point into.
#ifndef NESTPROF_BENCH_GENERATOR_CODE_H
#define NESTPROF_BENCH_GENERATOR_CODE_H

#include "runtime/unwind/unwind.h"

enum {
    LATE_FUNCTION,    // called refine_mesh
    WAITING_FUNCTION, // called poll_network
    FIRST_PLAIN_FUNCTION,
    PLAIN_FUNCTIONS = 512,
};

struct unwind_module code_module(void); // this executable
uintptr_t code_address(unsigned function);

#endif
