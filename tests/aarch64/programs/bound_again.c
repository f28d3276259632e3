/* Under LD_BIND_NOT, spends its time in the loader's lazy resolver. */
#include <burn.h>
#include <stdlib.h>

__attribute__((noinline)) void binds(void) {
    for (int step = 0; step < 100; step++)
        random();
    __asm__ volatile("");
}

int main(void) {
    for (const double start = thread_seconds(); thread_seconds() - start < 0.4;)
        binds();
    return 0;
}
