// libFuzzer's entry points. $NESTPROF_FUZZ_TARGET names the target.
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static const struct target *chosen(void) {
    static const struct target *target;
    if (!target && !(target = target_named(getenv("NESTPROF_FUZZ_TARGET")))) {
        fputs("NESTPROF_FUZZ_TARGET names no target; `fuzz-replay` lists them.\n", stderr);
        exit(2);
    }
    return target;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    target_run(chosen(), (struct bytes){data, size});
    return 0;
}

// An image is mostly zeros, so this prefers a place near something else.
static uint8_t *pick_word(uint8_t *data, size_t size, unsigned *seed) {
    size_t place = 0;
    for (int tries = 0; tries < 50 && (!place || !data[place]); tries++)
        place = (size_t)rand_r(seed) % (size - 32);
    return data + place + (rand_r(seed) % 2 ? 4 * (rand_r(seed) % 6) : 0);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    if (!chosen()->is_image || size < 64 || rand_r(&seed) % 16 == 0)
        return LLVMFuzzerMutate(data, size, room);
    uint8_t *word = pick_word(data, size, &seed);
    size_t width = (size_t)1 << rand_r(&seed) % 4;
    int how = rand_r(&seed) % 4;
    if (how == 0)
        memmove(word, pick_word(data, size, &seed), width);
    else if (how == 1)
        memset(word, rand_r(&seed) % 2 ? 0xff : 0, width);
    else
        LLVMFuzzerMutate(word, width, width);
    return size;
}
