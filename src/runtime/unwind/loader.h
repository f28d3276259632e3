// Asks the dynamic loader which object holds an address, without its lock. All but loader_init is
// signal safe.
#ifndef NESTPROF_RUNTIME_UNWIND_LOADER_H
#define NESTPROF_RUNTIME_UNWIND_LOADER_H

#include "runtime/unwind/mapping.h"

void loader_init(void);

// How likely an address is to be code, which sets how much a search for it may cost.
enum likelihood {
    SURELY_CODE, // a thread was interrupted there
    PERHAPS_RETURN_ADDRESS,
    PROBABLY_DATA,
};

bool loader_find(uintptr_t address, enum likelihood likelihood, struct mapping *object);

// A number that changes with each dlclose, and is 0 while one is under way.
uint32_t loader_epoch(void);

// Whether the loader has an object of just this shape in its place, and one too large for that to
// be chance. It costs no system call. False says nothing.
bool loader_still_has(const struct mapping *object);

bool loader_had_at_start(const struct mapping *object);
bool loader_is_program(const struct mapping *object);
bool loader_is_itself(const struct mapping *object);

void loader_after_fork(void);

#endif
