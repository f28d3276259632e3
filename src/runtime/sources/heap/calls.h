// What a wrapper of the allocator does around its call. All is signal safe, and keeps errno.
#ifndef NESTPROF_RUNTIME_SOURCES_HEAP_CALLS_H
#define NESTPROF_RUNTIME_SOURCES_HEAP_CALLS_H

#include "runtime/sources/heap/blocks.h"
#include "runtime/sources/heap/picker.h"

// Whether a block that picker_skips did not let pass is to be noted.
bool heap_picks(size_t size, const void *caller, struct pick *pick);
void heap_note(const void *block, const struct pick *pick); // nothing for NULL

// False for nearly every block that was not noted.
static inline bool heap_may_know(const void *block) {
    return blocks_may_hold((uintptr_t)block);
}

// Call before the real free, after which another thread may get the address. `taken` may be NULL.
// It is for heap_restore, where the block turns out to stay; its address is 0 if none was known.
void heap_forget(const void *block, struct block *taken);
void heap_restore(const struct block *taken);

// The body of a wrapper. Unless the block is noted, `call` is a tail call: the allocator and the
// CPU's samples then see the program as its caller.
#define HEAP_ALLOCATE(size, call)                                                                  \
    if (picker_skips(size))                                                                        \
        return call;                                                                               \
    {                                                                                              \
        struct pick pick;                                                                          \
        if (heap_picks(size, __builtin_return_address(0), &pick)) {                                \
            void *allocated = call;                                                                \
            heap_note(allocated, &pick);                                                           \
            return allocated;                                                                      \
        }                                                                                          \
    }                                                                                              \
    return call

// The same for posix_memalign, which is `call`.
__attribute__((always_inline)) static inline int
heap_allocate_into(int (*call)(void **, size_t, size_t), void **block, size_t alignment,
                   size_t size) {
    if (!picker_skips(size)) {
        struct pick pick;
        if (heap_picks(size, __builtin_return_address(0), &pick)) {
            int error = call(block, alignment, size);
            heap_note(error ? NULL : *block, &pick);
            return error;
        }
    }
    return call(block, alignment, size);
}

// 0 for a size that calloc will refuse.
static inline size_t heap_product(size_t count, size_t size) {
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? 0 : bytes;
}

#define HEAP_REALLOCATE(old, size, call)                                                           \
    {                                                                                              \
        struct pick pick;                                                                          \
        bool is_picked =                                                                           \
            !picker_skips(size) && heap_picks(size, __builtin_return_address(0), &pick);           \
        if (is_picked || heap_may_know(old)) {                                                     \
            struct block taken;                                                                    \
            heap_forget(old, &taken);                                                              \
            void *allocated = call;                                                                \
            if (!allocated && (size))                                                              \
                heap_restore(&taken);                                                              \
            else if (is_picked)                                                                    \
                heap_note(allocated, &pick);                                                       \
            return allocated;                                                                      \
        }                                                                                          \
    }                                                                                              \
    return call

#endif
