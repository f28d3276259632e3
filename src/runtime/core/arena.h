// Writes this process image's arena, in a shared file mapping or in memory that is saved at
// intervals. Everything here is signal safe. A forked child inherits none of the memory.
#ifndef NESTPROF_RUNTIME_CORE_ARENA_H
#define NESTPROF_RUNTIME_CORE_ARENA_H

#include "layout/arena.h"

#include <stdbool.h>
#include <stddef.h>

// Changes a field that a reader may be looking at. Writers exclude each other by the lock.
#define LIVE_SET(field, value) __atomic_store_n(&(field), (value), __ATOMIC_RELEASE)
#define LIVE_ADD(field, amount) LIVE_SET(field, (field) + (amount))
// Needs no lock once the arena has left the pool, if every writer of the field uses it.
#define LIVE_ADD_SHARED(field, amount) __atomic_fetch_add(&(field), (amount), __ATOMIC_RELEASE)

extern struct arena_header *arena;

// Starts a new arena, with `identity` as its header. False when nothing can be recorded.
bool arena_open(const struct arena_header *identity);

// The memory of an arena that takes no more records.
struct arena_memory {
    char *chunks[16];
    unsigned count;
};
struct arena_memory arena_memory(void);
void arena_memory_free(const struct arena_memory *memory);

// With the lock held: zeroed room for a record of up to 8 KB, or NULL. Fill it in, then publish
// it before reserving another.
void *arena_reserve(enum arena_kind kind, size_t size);
arena_ref arena_publish(const struct arena_record *record);

// Takes the lock to publish a zeroed record, whose fields are all live; or NULL. Keeps errno.
void *arena_add_blank(enum arena_kind kind, size_t size);

// With the lock held: as kernel_allocate, but a failure is noted in the header.
void *arena_allocate_private(size_t size);

// Whether the arena is still in the pool. Any arena_reserve may move it from there, with its
// header, command and threads. No other record ever moves.
bool arena_is_in_slot(void);

void *arena_at(arena_ref ref);

// Write the snapshot, where that is the backing. Call with signals blocked but without the lock.
void arena_save(void);
void arena_save_if_due(uint64_t now_ns);
uint64_t arena_next_save_ns(void); // on CLOCK_MONOTONIC

#endif
