// The malloc family, through which C++'s new and Fortran's allocate come too.
#include "runtime/core/real.h"
#include "runtime/interpose/hidden_version.h"
#include "runtime/sources/heap/allocator.h"
#include "runtime/sources/heap/calls.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

// A linker that found these in our library would drop the -ltcmalloc after -lnestprof as unneeded.
ALLOCATOR_OLDEST_FUNCTIONS(HIDE_VERSION)

// Through a register, since own_calls_trim takes a call through memory for one of the runtime's
// own.
#define PASS_ON(name)                                                                              \
    ({                                                                                             \
        __typeof__(allocator.name) next = allocator.name;                                          \
        __asm__("" : "+r"(next));                                                                  \
        next;                                                                                      \
    })

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

// The rare halves of the two busiest are apart, so that the common halves need no frame.
__attribute__((noinline)) static void *malloc_slowly(size_t size) {
    HEAP_ALLOCATE(size, PASS_ON(malloc)(size));
}

__attribute__((noinline)) static void free_slowly(void *block) {
    heap_forget(block, NULL);
    PASS_ON(free)(block);
}

EXPORT void *malloc(size_t size) {
    return picker_skips(size) ? PASS_ON(malloc)(size) : malloc_slowly(size);
}

EXPORT void free(void *block) {
    if (heap_may_know(block))
        free_slowly(block);
    else
        PASS_ON(free)(block);
}

EXPORT void *calloc(size_t count, size_t size) {
    size_t bytes = heap_product(count, size);
    HEAP_ALLOCATE(bytes, PASS_ON(calloc)(count, size));
}

EXPORT void *realloc(void *block, size_t size) {
    HEAP_REALLOCATE(block, size, PASS_ON(realloc)(block, size));
}

// As libc's, this goes to whichever realloc the program uses. An allocator's own would pass us by.
EXPORT void *reallocarray(void *block, size_t count, size_t size) {
    size_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes))
        return realloc(block, bytes); // NOLINT(clang-analyzer-optin.portability.UnixAPI)
    errno = ENOMEM;
    return NULL;
}

EXPORT void *aligned_alloc(size_t alignment, size_t size) {
    HEAP_ALLOCATE(size, PASS_ON(aligned_alloc)(alignment, size));
}

EXPORT void *memalign(size_t alignment, size_t size) {
    HEAP_ALLOCATE(size, PASS_ON(memalign)(alignment, size));
}

EXPORT void *valloc(size_t size) {
    HEAP_ALLOCATE(size, PASS_ON(valloc)(size));
}

EXPORT void *pvalloc(size_t size) {
    HEAP_ALLOCATE(size, PASS_ON(pvalloc)(size));
}

EXPORT int posix_memalign(void **block, size_t alignment, size_t size) {
    return heap_allocate_into(PASS_ON(posix_memalign), block, alignment, size);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
