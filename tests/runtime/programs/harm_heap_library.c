/* A library whose constructor allocates before the runtime's has run. With -DWRAPS it also stands
 * in front of malloc and mmap as tracers do, and finds the next ones with dlsym at its first call.
 */
#define _GNU_SOURCE
#include "scenario.h"

#include <dlfcn.h>
#include <sys/mman.h>

char *early_block, *early_mapping;
long wrapped_mappings;

__attribute__((constructor)) static void allocate_early(void) {
    early_mapping = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    early_block = malloc(1 << 20);
    CHECK(early_block && early_mapping != MAP_FAILED);
    early_block[0] = early_mapping[0] = 'e';
}

#ifdef WRAPS
void *malloc(size_t size) {
    static void *(*next)(size_t);
    if (!next)
        next = dlsym(RTLD_NEXT, "malloc");
    return next(size);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
void *mmap(void *wish, size_t size, int protection, int flags, int descriptor, off_t offset) {
    static __typeof__(mmap) *next;
    if (!next)
        next = dlsym(RTLD_NEXT, "mmap");
    wrapped_mappings += size == 1 << 20;
    return next(wish, size, protection, flags, descriptor, offset);
}
#endif
