// Stands in front of mmap and its kin. Every call is passed on to the next definition, never
// straight to the kernel: MPI libraries patch libc's to learn when registered memory goes.
#include "runtime/interpose/mappings.h"

#include "runtime/core/real.h"
#include "runtime/interpose/hidden_version.h"
#include "runtime/sources/heap/allocator.h"
#include "runtime/sources/heap/mappings.h"

#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>

// They look the code to patch up with dlsym. If that were ours, they would miss the munmap inside
// libc's free, and go on sending from pages that the program no longer has.
HIDE_VERSION(mmap)
HIDE_VERSION(mmap64)
HIDE_VERSION(munmap)
HIDE_VERSION(mremap)

enum function {
    NEXT_mmap,
    NEXT_mmap64,
    NEXT_munmap,
    NEXT_mremap,
    FUNCTIONS
};

static const char *const names[FUNCTIONS] = {"mmap", "mmap64", "munmap", "mremap"};
static void *_Atomic next_functions[FUNCTIONS];

// Not by dlsym, which may allocate: the first caller is often an allocator that holds its lock.
static void *next_function(enum function function) {
    if (!next_functions[function])
        next_functions[function] = allocator_next_function(names[function]);
    return next_functions[function];
}

#define NEXT(name) ((__typeof__(&(name)))next_function(NEXT_##name))

// From here on the wrappers are signal safe.
__attribute__((constructor)) static void find_next_functions(void) {
    for (enum function function = 0; function < FUNCTIONS; function++)
        next_function(function);
}

bool mappings_wraps(const char *name) {
    for (enum function function = 0; function < FUNCTIONS; function++)
        if (strcmp(name, names[function]) == 0)
            return true;
    return false;
}

static inline void *map(__typeof__(&mmap) next, const void *caller, void *wish, size_t size,
                        int protection, int flags, int descriptor, off_t offset) {
    if (flags & MAP_FIXED)
        mappings_remove(wish, size);
    void *start = next(wish, size, protection, flags, descriptor, offset);
    if (start != MAP_FAILED)
        mappings_add(start, size, protection, flags, caller);
    return start;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
EXPORT void *mmap(void *wish, size_t size, int protection, int flags, int descriptor,
                  off_t offset) {
    return map(NEXT(mmap), __builtin_return_address(0), wish, size, protection, flags, descriptor,
               offset);
}

EXPORT void *mmap64(void *wish, size_t size, int protection, int flags, int descriptor,
                    off64_t offset) {
    return map(NEXT(mmap64), __builtin_return_address(0), wish, size, protection, flags, descriptor,
               offset);
}

EXPORT int munmap(void *start, size_t size) {
    mappings_remove(start, size);
    return NEXT(munmap)(start, size);
}

EXPORT void *mremap(void *old, size_t old_size, size_t size, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    void *wish = flags & ~MREMAP_MAYMOVE ? va_arg(rest, void *) : NULL;
    va_end(rest);
    struct heap_mapping removed = mappings_remove(old, old_size);
    if (flags & MREMAP_FIXED)
        mappings_remove(wish, size);
    void *start = NEXT(mremap)(old, old_size, size, flags, wish);
    if (start == MAP_FAILED)
        mappings_restore(&removed);
    else
        mappings_add_moved(&removed, start, size);
    return start;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
