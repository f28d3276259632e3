#include "runtime/python/thread_states.h"

#include "runtime/unwind/reader.h"

enum {
    MOST_STEPS = 8192 // a list that is being changed may lead in a circle
};

static uintptr_t word_at(uintptr_t address) {
    uintptr_t word;
    return copy_checked(&word, address, sizeof word) ? word : 0;
}

struct python_states python_states_of(const struct python_interpreter *python, uintptr_t thread) {
    const struct python_offsets *at = &python->offsets;
    struct python_states found = {.count = 0};
    size_t steps = 0;
    uintptr_t newest = word_at(python->runtime + at->first_interpreter);
    found.sole_interpreter = word_at(newest + at->interpreter.next) ? 0 : newest;
    for (uintptr_t interpreter = newest; interpreter && steps++ < MOST_STEPS;
         interpreter = word_at(interpreter + at->interpreter.next))
        for (uintptr_t state = word_at(interpreter + at->interpreter.first_thread);
             state && steps++ < MOST_STEPS; state = word_at(state + at->thread.next))
            if (word_at(state + at->thread.id) == thread && found.count < PYTHON_MOST_STATES)
                found.addresses[found.count++] = state;
    return found;
}

bool python_states_hold(const struct python_interpreter *python, uintptr_t thread,
                        const struct python_states *states) {
    const struct python_offsets *at = &python->offsets;
    return states->count == 1 && word_at(states->addresses[0] + at->thread.id) == thread &&
           word_at(python->runtime + at->first_interpreter) == states->sole_interpreter;
}
