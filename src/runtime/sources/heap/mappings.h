// Counts the program's anonymous mappings as heap. A large one is often a reservation, so it counts
// only as far as it has been touched. A small one counts whole, and the smallest are sampled.
// Everything here is signal safe, keeps errno, and must be called without the runtime's lock.
#ifndef NESTPROF_RUNTIME_SOURCES_HEAP_MAPPINGS_H
#define NESTPROF_RUNTIME_SOURCES_HEAP_MAPPINGS_H

#include "runtime/sources/heap/mappings_table.h"

// After an mmap that succeeded. `caller` is its return address.
void mappings_add(const void *start, size_t size, int protection, int flags, const void *caller);

// Before the range goes, since another thread may be handed it at once. Returns the lowest part of
// it that was known, which has no size if none was.
struct heap_mapping mappings_remove(const void *start, size_t size);

// After an mremap, with what mappings_remove gave: the first if it succeeded, else the second.
void mappings_add_moved(const struct heap_mapping *removed, const void *start, size_t size);
void mappings_restore(const struct heap_mapping *removed);

// Looks how far the large ones have been touched, if that is due. Needs every signal blocked.
void mappings_survey(void);

#endif
