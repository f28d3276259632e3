// The heap's source, for those who hand out memory and keep track of it themselves. Everything here
// is signal safe, keeps errno, and must be called without the runtime's lock.
#ifndef NESTPROF_RUNTIME_SOURCES_HEAP_HEAP_H
#define NESTPROF_RUNTIME_SOURCES_HEAP_HEAP_H

#include "layout/heap.h"

// Whether the heap is recorded. A child of vfork or of a bare clone has its parent's answer.
bool heap_is_on(void);

// Whether this code belongs to the library that provides malloc, whose mappings hold blocks that
// are counted already. libc's malloc does not call mmap by name.
bool heap_is_allocator_code(const void *address);

// The tally for what is mapped at the calling thread's stack, less the runtime's own frames. NULL
// if it cannot be counted. It is void in the next arena: forget it in the `start` of a source_life.
struct arena_tally *heap_mapping_holder(void);

// A gain also counts as allocated. The variance is in KiB squared. May be called within any turn.
void heap_change_mapped(struct arena_tally *holder, int64_t bytes, int64_t variance);

#endif
