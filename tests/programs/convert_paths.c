// Known paths for the writers: inlining, recursion, and timers whose names break formats.
#include "burn.h"

#include <nestprof.h>

#define KEEP __attribute__((noinline, noipa))

static volatile double sink;

KEEP static void work(double seconds) {
    sink += burn(seconds);
}

static inline __attribute__((always_inline)) void wrapper(void) {
    work(0.2); // the inlined call
    sink += 1;
}

KEEP static void descend(int depth) {
    if (depth)
        descend(depth - 1);
    else
        work(0.1);
    sink += 1;
}

int main(void) {
    NESTPROF_SCOPE("level 2");
    wrapper();
    descend(2);
    for (int i = 0; i < 7; i++) {
        NESTPROF_SCOPE("a;b \"c\"\n\xff");
        work(0.01);
    }
    return 0;
}
