// Python's records in this process's arena; python_code_record is here too. Signal safe.
#ifndef NESTPROF_RUNTIME_PYTHON_CODE_RECORDS_H
#define NESTPROF_RUNTIME_PYTHON_CODE_RECORDS_H

#include "runtime/python/objects.h"

// Writes the ARENA_PYTHON, unless it is there. False when there is no room. Needs every signal
// blocked, and takes the lock.
bool python_record_interpreter(const struct python_interpreter *python);

// For a new arena.
void python_records_forget(void);

#endif
