// Gives each ELF object an id and a record in the arena.
#ifndef NESTPROF_RUNTIME_CORE_MODULES_H
#define NESTPROF_RUNTIME_CORE_MODULES_H

#include "runtime/unwind/unwind.h"

// An unwind_module_namer. A file that is loaded again keeps its id. Takes the lock.
uint16_t modules_name(const struct unwind_module *module);

void modules_after_fork(void);

#endif
