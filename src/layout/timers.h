// The arena's records of nested timers. Each thread has its own tree, and is its only writer.
#ifndef NESTPROF_LAYOUT_TIMERS_H
#define NESTPROF_LAYOUT_TIMERS_H

#include "layout/arena.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    ARENA_MAX_TIMERS = 1 << 20, // paths in a process; later ones are overflow
    ARENA_MAX_TIMER_DEPTH = 10000,
    ARENA_NAME_PIECE = 4000, // bytes
};

// A long name is a chain of pieces, and is known by its last.
struct arena_name {
    struct arena_record record;
    arena_ref start; // the piece before this one, or 0
    char text[];     // NUL-terminated
};

enum arena_timer_kind {
    ARENA_TIMER_BASE, // holds a thread's outermost timers; has no name and no time
    ARENA_TIMER_PLAIN,
    ARENA_TIMER_STAGE,
    ARENA_TIMER_COUNTER,  // a user's counter under a timer; has only an amount
    ARENA_TIMER_OVERFLOW, // stands for every path that had no room; has no name
    ARENA_TIMER_MPI,      // its record ends with a struct arena_mpi_call
    ARENA_TIMER_KINDS
};

enum arena_timer_flag {
    // Began further up the stack than its parent, whose function had therefore been left.
    ARENA_TIMER_FROM_ABOVE = 1 << 0,
    // Its function was left, and its end never came. It ended as its first FROM_ABOVE child began,
    // and such children belong to its parent.
    ARENA_TIMER_ABANDONED = 1 << 1,
    ARENA_TIMER_INHERITED = 1 << 2, // was open when this process was forked
    ARENA_TIMER_SAMPLED = 1 << 3,   // its time is in part an estimate, from a sample of its calls
};

// One call path on one thread. The runtime keeps private fields after these.
struct arena_timer {
    struct arena_record record;
    // For a base: the timer of another thread under which its work is inferred to belong, or 0.
    arena_ref parent;
    arena_ref name, thread;
    uint16_t kind;  // enum arena_timer_kind
    uint16_t flags; // live: enum arena_timer_flag
    uint32_t reserved;
    uint64_t calls;   // live: counted as they begin
    uint64_t time;    // live: see below
    uint64_t longest; // live: ticks of the longest call that has ended
    uint64_t started; // live: when the latest call began
    double amount;    // live: flops of its own, or a counter's sum
};

// In the name of a call of MPI-IO, this and the file's path may follow the function's.
#define ARENA_MPI_BEFORE_PATH ' '

// The calls of one MPI function from one place. Every field is live.
struct arena_mpi_call {
    uint64_t caller;                      // a frame, as in a stack; 0 until it is known
    uint64_t messages, bytes, reductions; // of MPI-IO: its reads and writes, and their bytes
};

static inline const struct arena_mpi_call *arena_mpi_call_of(const struct arena_timer *timer) {
    const char *end = (const char *)timer + (size_t)timer->record.words * ARENA_ALIGNMENT;
    return (const struct arena_mpi_call *)end - 1;
}

// `time` is twice the ticks so far. While a call is open it is odd, and less twice the call's
// start. So each begin and end is one store, and a kill can never leave a call half counted.
static inline bool arena_timer_is_open(uint64_t time) {
    return time & 1;
}

static inline int64_t arena_timer_ticks(uint64_t time, uint64_t now) {
    return (int64_t)(arena_timer_is_open(time) ? time + 2 * now - 1 : time) / 2;
}

enum arena_misuse_kind {
    ARENA_MISUSE_NOT_OPEN,  // an end without a begin
    ARENA_MISUSE_CUT_SHORT, // still open when `other` ended
    ARENA_MISUSE_LEFT_OPEN, // still open when its thread or process ended
    ARENA_MISUSE_BAD_AMOUNT,
    ARENA_MISUSE_NO_NAME, // this and the rest have no name
    ARENA_MISUSE_BAD_HANDLE,
    ARENA_MISUSE_NO_STAGE,
    ARENA_MISUSE_NO_ROOM,
    ARENA_MISUSE_KINDS
};

// The first misuse of a name.
struct arena_misuse {
    struct arena_record record;
    uint32_t kind; // enum arena_misuse_kind
    arena_ref name, other;
};

// Of two with the same key, the later counts.
struct arena_label {
    struct arena_record record;
    arena_ref key, value; // names; the value is 0 when empty
    uint32_t reserved;
};

#endif
