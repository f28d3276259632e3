// The CPU time of the runtime's own threads, until a source accounts for it. Signal safe.
#ifndef NESTPROF_RUNTIME_CORE_HELPER_TIME_H
#define NESTPROF_RUNTIME_CORE_HELPER_TIME_H

#include <stdint.h>

void helper_time_add(uint64_t cpu_ns);
uint64_t helper_time_take(void); // what was added since the last call

#endif
