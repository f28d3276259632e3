// Chooses the blocks that stand for all, so that a sum of weights is right on average. Signal safe.
//
// A thread's allocated bytes are cut into stretches, and one byte of each is drawn at random. Its
// block stands for the stretch. That is done twice: first over short stretches, which costs a
// subtraction, and then among the drawn blocks, over stretches as long as the budget demands. How
// long those may get depends on the site: where blocks die young, little is held, so little is
// lost.
#ifndef NESTPROF_RUNTIME_SOURCES_HEAP_PICKER_H
#define NESTPROF_RUNTIME_SOURCES_HEAP_PICKER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Sizes are bytes.
struct pick {
    uint64_t size;
    uint64_t weight; // what it stands for
    // A part of the weight that is held only if the block outlives its thread's next such pick.
    // Else a loop that frees each block at once would have a peak of one long stretch.
    uint32_t deferred;
    uint16_t site;
    uint64_t born; // on its thread's clock of allocated bytes
};

// The bytes up to the next that is drawn.
extern _Thread_local uint64_t picker_countdown __attribute__((visibility("hidden")));

static inline bool picker_skips(size_t size) {
    if (__builtin_expect(size >= picker_countdown, 0))
        return false;
    picker_countdown -= size;
    return true;
}

// For a block that was not skipped. `live` and `peak` are the process's.
bool picker_picks(size_t size, const void *caller, uint64_t live, uint64_t peak, struct pick *pick);

// What became of a pick. These need the lock.
void picker_note_held(const struct pick *pick);
void picker_note_freed(const struct pick *pick);
void picker_note_aged(const struct pick *pick); // it outlived the next

// Charges the calling thread's budget with a pick. `now_ns` is on its CPU clock.
void picker_charge(uint64_t now_ns, uint64_t cost_ns);

uint64_t picker_random(void);

// For a new arena, on its first thread.
void picker_start(void);

#endif
