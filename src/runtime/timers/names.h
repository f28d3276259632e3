// The names of timers, stages, counters and labels. They live outside the arena, so that a handle
// still works after a fork. Everything here is signal safe; only a new name takes the lock.
#ifndef NESTPROF_RUNTIME_TIMERS_NAMES_H
#define NESTPROF_RUNTIME_TIMERS_NAMES_H

#include "layout/arena.h"

// Never moved or freed.
struct timer_name {
    uint32_t id; // from 1
    uint32_t hash;
    // What this arena holds of the name; see timer_name_record.
    uint32_t generation;
    arena_ref record;
    uint32_t misuse_generation, label_generation, label_value;
    char text[];
};

// Stands for every name that found no room.
#define NAME_OVERFLOW 0x7fffffffU

// Stands for a null or empty name, which has had its warning.
#define NAME_MISSING 0x7ffffffeU

// Counts the arenas of this process and its ancestors, from 1.
extern uint32_t arena_generation;

uint32_t timer_name_find(const char *text);    // 0 if it is new
uint32_t timer_name_intern(const char *text);  // the text must not be empty
struct timer_name *timer_name_of(uint32_t id); // NULL for an unknown id, and NAME_OVERFLOW

// Writes the name to the arena if it is not there. 0 for NULL, or without room. Needs the lock.
arena_ref timer_name_record(struct timer_name *name);

#endif
