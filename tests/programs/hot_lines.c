// Burns CPU time on marked lines, and prints what each of them took.
#include "burn.h"

#include <stdio.h>

static double light, heavy, inner, deepest;

static inline __attribute__((always_inline)) void helper(void) {
    inner = burn(0.2); // inner
}

static __attribute__((noinline)) void descend(int depth) {
    if (depth > 0)
        descend(depth - 1); // recursion
    else
        deepest = burn(0.2); // deepest
    __asm__ volatile("");
}

static __attribute__((noinline)) void work(void) {
    light = burn(0.1); // light
    heavy = burn(0.3); // heavy
    helper();          // call
}

int main(int count, char **words) {
    (void)words;
    work();
    descend(4 + count);
    printf("{\"light\": %f, \"heavy\": %f, \"inner\": %f, \"deepest\": %f}\n", light, heavy, inner,
           deepest);
    return 0;
}
