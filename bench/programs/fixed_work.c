// fixed_work STEPS: a set amount of arithmetic, however long the machine takes over it.
#include <stdlib.h>

int main(int argc, char **argv) {
    unsigned long state = 1;
    for (long step = argc > 1 ? atol(argv[1]) : 0; step > 0; step--) {
        state = state * 6364136223846793005UL + 1;
        __asm__ volatile("" : "+r"(state));
    }
    return 0;
}
