// The run's pool on this host: see layout/run.h. Everything here is signal safe.
#ifndef NESTPROF_RUNTIME_CORE_POOL_H
#define NESTPROF_RUNTIME_CORE_POOL_H

#include "layout/arena.h"

// Opens the pool to later images. Call once an arena's own file has proved fit to be mapped.
void pool_create(const struct arena_header *identity);

// RUN_SLOT_SIZE zeroed bytes of the pool, which a forked child does not inherit; or NULL.
void *pool_take_slot(const struct arena_header *identity);

#endif
