// The allocator behind our malloc: libc's, or a library's such as jemalloc.
#ifndef NESTPROF_RUNTIME_SOURCES_HEAP_ALLOCATOR_H
#define NESTPROF_RUNTIME_SOURCES_HEAP_ALLOCATOR_H

#include "layout/heap.h"

#include <link.h>

#define ALLOCATOR_OLDEST_FUNCTIONS(X)                                                              \
    X(malloc) X(free) X(calloc) X(realloc) X(memalign) X(posix_memalign) X(valloc) X(pvalloc)
#define ALLOCATOR_FUNCTIONS(X) ALLOCATOR_OLDEST_FUNCTIONS(X) X(aligned_alloc)

// Usable at any time, even by the loader: each entry finds the real functions at its first call.
extern struct allocator {
    void *(*malloc)(size_t size);
    void (*free)(void *block);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
    void *(*aligned_alloc)(size_t alignment, size_t size);
    void *(*memalign)(size_t alignment, size_t size);
    int (*posix_memalign)(void **block, size_t alignment, size_t size);
    void *(*valloc)(size_t size);
    void *(*pvalloc)(size_t size);
} allocator __attribute__((visibility("hidden")));

struct allocator_survey {
    enum heap_standing standing;
    const struct link_map *library; // that provides malloc; NULL for libc
    uintptr_t start, end;           // of that library
    bool has_foreign_new;           // the executable defines operator new
};

bool allocator_is_known(const struct link_map *library); // as jemalloc, tcmalloc or mimalloc
const struct link_map *allocator_runtime(void);          // our own object

// Looks at the loaded objects, and fills in `allocator`. Not signal safe.
struct allocator_survey allocator_survey(void);

// Lets dlsym find our wrappers, whose version is hidden. Else code that looks free up, as ctypes
// and compilers at run time do, would free blocks that we go on counting. Not signal safe.
void allocator_show_wrappers(void);

// NULL unless the object itself defines the function. Signal safe, and calls nothing of libc.
void *allocator_function_in(const struct link_map *link, const char *name);

// The definition behind ours of one of libc's functions. Calls nothing of libc.
void *allocator_next_function(const char *name);

#endif
