// Facts about this process, as the kernel tells them. Everything here is signal safe.
#ifndef NESTPROF_RUNTIME_CORE_IDENTITY_H
#define NESTPROF_RUNTIME_CORE_IDENTITY_H

#include "layout/arena.h"

// The header of an arena that starts now.
struct arena_header identity_header(uint32_t flags);

// For a new arena, before any other thread can use it. May leave the command for later.
void identity_start(void);

// Adds the command, unless it is there. Needs the lock.
void identity_record_command(void);

// In bytes; 0 when unknown.
uint64_t identity_peak_rss(void);

#endif
