#include "runtime/core/helper_time.h"

#include <stdatomic.h>

static _Atomic uint64_t untaken_ns;

void helper_time_add(uint64_t cpu_ns) {
    untaken_ns += cpu_ns;
}

uint64_t helper_time_take(void) {
    return atomic_exchange(&untaken_ns, 0);
}
