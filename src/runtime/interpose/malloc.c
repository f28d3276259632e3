// The malloc family, through which C++'s new and Fortran's allocate come too.
#include "runtime/core/real.h"
#include "runtime/sources/heap/allocator.h"
#include "runtime/sources/heap/calls.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

// The rare halves of the two busiest are apart, so that the common halves need no frame.
__attribute__((noinline)) static void *malloc_slowly(size_t size) {
    HEAP_ALLOCATE(size, allocator.malloc(size));
}

__attribute__((noinline)) static void free_slowly(void *block) {
    heap_forget(block, NULL);
    allocator.free(block);
}

EXPORT void *malloc(size_t size) {
    return picker_skips(size) ? allocator.malloc(size) : malloc_slowly(size);
}

EXPORT void free(void *block) {
    if (heap_may_know(block))
        free_slowly(block);
    else
        allocator.free(block);
}

// 0 for a size that the allocator will refuse.
static size_t product(size_t count, size_t size) {
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? 0 : bytes;
}

EXPORT void *calloc(size_t count, size_t size) {
    size_t bytes = product(count, size);
    HEAP_ALLOCATE(bytes, allocator.calloc(count, size));
}

EXPORT void *realloc(void *block, size_t size) {
    HEAP_REALLOCATE(block, size, allocator.realloc(block, size));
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
    HEAP_ALLOCATE(size, allocator.aligned_alloc(alignment, size));
}

EXPORT void *memalign(size_t alignment, size_t size) {
    HEAP_ALLOCATE(size, allocator.memalign(alignment, size));
}

EXPORT void *valloc(size_t size) {
    HEAP_ALLOCATE(size, allocator.valloc(size));
}

EXPORT void *pvalloc(size_t size) {
    HEAP_ALLOCATE(size, allocator.pvalloc(size));
}

EXPORT int posix_memalign(void **block, size_t alignment, size_t size) {
    if (!picker_skips(size)) {
        struct pick pick;
        if (heap_picks(size, __builtin_return_address(0), &pick)) {
            int error = allocator.posix_memalign(block, alignment, size);
            heap_note(error ? NULL : *block, &pick);
            return error;
        }
    }
    return allocator.posix_memalign(block, alignment, size);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
