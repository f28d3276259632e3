/* Does the same work on a shallow stack and on one that is slow to walk, and times both. */
#include "burn.h"

#include <stdio.h>

static __attribute__((noinline)) double work(void) {
    double start = thread_seconds();
    unsigned long state = 1;
    for (int step = 0; step < 100000000; step++) {
        state = state * 6364136223846793005UL + 1;
        __asm__ volatile("" : "+r"(state));
    }
    return thread_seconds() - start;
}

/* A realigned frame of varying size has a rule that must be interpreted in every walk. */
static __attribute__((noinline)) double descend(int depth) {
    _Alignas(64) char aligned[64];
    char varying[depth % 2 + 1];
    double seconds = depth ? descend(depth - 1) : work();
    __asm__ volatile("" : : "r"(aligned), "r"(varying) : "memory");
    return seconds;
}

int main(void) {
    printf("shallow %.6f\n", work());
    printf("deep %.6f\n", descend(2000));
    return 0;
}
