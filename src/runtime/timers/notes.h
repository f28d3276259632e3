// Misuses and labels: what the timer calls put in the arena besides time. Signal safe. Each takes
// the lock, but only when it has something new to write.
#ifndef NESTPROF_RUNTIME_TIMERS_NOTES_H
#define NESTPROF_RUNTIME_TIMERS_NOTES_H

#include "layout/timers.h"

// Names are ids, or 0. Only the first misuse with each name is kept.
void note_misuse(enum arena_misuse_kind kind, uint32_t name, uint32_t other);
void note_label(uint32_t key, uint32_t value);

#endif
