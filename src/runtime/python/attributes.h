// Reads an instance's own attributes without the interpreter's help. Signal safe.
#ifndef NESTPROF_RUNTIME_PYTHON_ATTRIBUTES_H
#define NESTPROF_RUNTIME_PYTHON_ATTRIBUTES_H

#include "runtime/python/objects.h"

// The address of the value. 0 unless it is among the first few that the instance was given.
// `name` is ASCII, of at most 16 bytes.
uintptr_t python_attribute(struct python_reader *reader, uintptr_t object, const char *name);

bool python_is_alive(struct python_reader *reader, uintptr_t object);
bool python_is_text(struct python_reader *reader, uintptr_t object);

// `number` is positive, and below 2^30.
bool python_is_number(struct python_reader *reader, uintptr_t object, uint32_t number);

#endif
