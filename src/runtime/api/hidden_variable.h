// Variables that an object does not export, found by the symbol table in its file. For adapters.
#ifndef NESTPROF_RUNTIME_API_HIDDEN_VARIABLE_H
#define NESTPROF_RUNTIME_API_HIDDEN_VARIABLE_H

#include "runtime/core/dynamic_object.h"

enum variable_state {
    VARIABLE_UNKNOWN, // there is none, or the file is stripped, gone or replaced
    VARIABLE_ZERO,
    VARIABLE_SET
};

// Of the variable whose name starts so: optimisers add suffixes. Not signal safe; changes errno.
__attribute__((visibility("default"))) enum variable_state
nestprof_private_variable_state(const struct object *object, const char *prefix);

#endif
