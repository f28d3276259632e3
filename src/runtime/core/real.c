#include "runtime/core/real.h"

#include "cpu.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stddef.h>

bool real_is_interposed = true;

#define REAL_NAME(name) #name,
static const char *const names[] = {REAL_FUNCTIONS(REAL_NAME)};
static void *_Atomic addresses[REAL_COUNT];

static void *look_up(enum real_function function) {
    if (!real_is_interposed)
        return dlsym(RTLD_DEFAULT, names[function]);
    if (function == REAL_posix_spawn || function == REAL_posix_spawnp)
        return dlvsym(RTLD_NEXT, names[function], CPU_SPAWN_VERSION);
    if (function == REAL_pthread_kill)
        return dlvsym(RTLD_NEXT, names[function], CPU_KILL_VERSION);
    return dlsym(RTLD_NEXT, names[function]);
}

void *real_address(enum real_function function) {
    if (!addresses[function])
        addresses[function] = look_up(function);
    return addresses[function];
}

bool real_is_resolved(enum real_function function) {
    return addresses[function] != NULL;
}

void real_resolve_all(void) {
    real_is_interposed = real_address(REAL__exit) != NULL;
    for (enum real_function function = 0; function < REAL_COUNT; function++)
        real_address(function);
}
