// Finds the process's Python by its dynamic symbols, and without calling it. The first one counts.
#ifndef NESTPROF_RUNTIME_PYTHON_DISCOVERY_H
#define NESTPROF_RUNTIME_PYTHON_DISCOVERY_H

#include "runtime/python/interpreter.h"
#include "runtime/unwind/unwind.h"

// NULL until one is found, which need not be supported. Then it never changes.
extern const struct python_interpreter *_Atomic python_found;

// The first call looks at what is loaded. Without it, nothing is ever found. Not signal safe.
void python_discover(void);

// A library that is loaded later is looked at once a stack passes through it, and so keeps it
// loaded. Tell of each module as it is named, and then of each stack. Signal safe.
void python_note_module(uint16_t id, const struct unwind_module *module);
void python_discover_in(const struct unwind_stack *stack);

// Whether the program is Python, and is past its script, its threads and `atexit`. Signal safe: the
// one function of Python's that this calls only reads a word.
bool python_script_has_ended(void);

#endif
