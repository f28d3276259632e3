// Keeps the record of layout/positions.h: where a thread is, and since when.
#ifndef NESTPROF_RUNTIME_SOURCES_CPU_POSITION_H
#define NESTPROF_RUNTIME_SOURCES_CPU_POSITION_H

#include "runtime/core/thread.h"

// In the turn of a sample that has found its tally, without the lock. Signal safe.
void position_note(struct thread_position *position, const struct stack_place *place,
                   uint64_t now_ns);

#endif
