// The objects that stacks have touched, by address. Lock-free and signal safe.
#ifndef NESTPROF_RUNTIME_UNWIND_MODULES_H
#define NESTPROF_RUNTIME_UNWIND_MODULES_H

#include "runtime/unwind/object.h"

struct module {
    struct object object;
    uint16_t file; // the same for every load of one file; 0 if unknown
    uint16_t id;   // from the namer
};

// Finds the module whose code holds `address`, having checked that it is still loaded there.
// `running` is as for loader_find.
bool modules_find(uintptr_t address, bool running, struct module *module);

#endif
