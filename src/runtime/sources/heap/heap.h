// The heap's source, for those who hand out memory and keep track of it themselves. Everything here
// is signal safe, keeps errno, and must be called without the runtime's lock.
#ifndef NESTPROF_RUNTIME_SOURCES_HEAP_HEAP_H
#define NESTPROF_RUNTIME_SOURCES_HEAP_HEAP_H

#include "layout/heap.h"

// Whether the heap is recorded in this process.
bool heap_is_on(void);

// Whether the calling thread is inside malloc or its kin, whose mappings hold blocks that are
// counted already. An allocator's own threads and entry points are not covered: see the next.
bool heap_is_in_allocator(void);

// Whether this code belongs to the library that provides malloc, unless that is libc.
bool heap_is_allocator_code(const void *address);

// Counts mapped bytes, exactly, at the calling thread's stack without the runtime's own frames.
// Returns their holder, or NULL if they were not counted. A holder is void in the next arena: forget
// them all in the `start` of a source_life.
struct arena_tally *heap_hold_mapped(uint64_t bytes);

// Takes back some or all of the bytes that a holder was given.
void heap_release_mapped(struct arena_tally *holder, uint64_t bytes);

#endif
