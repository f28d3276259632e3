// The objects that stacks have touched, by address. Lock-free and signal safe.
#ifndef NESTPROF_RUNTIME_UNWIND_MODULES_H
#define NESTPROF_RUNTIME_UNWIND_MODULES_H

#include "runtime/unwind/loader.h"

struct module {
    struct mapping object;
    uint16_t file; // the same for every load of one file; 0 if unknown
    uint16_t id;   // from the namer
};

// Finds the module that holds `address`, having checked that it is still loaded there.
bool modules_find(uintptr_t address, enum likelihood likelihood, struct module *module);

#endif
