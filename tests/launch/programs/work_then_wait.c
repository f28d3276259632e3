/* Works, prints its pid and the CPU seconds of that work, and waits for the end of its input. */
#include "burn.h"

#include <stdio.h>
#include <unistd.h>

__attribute__((noinline)) static double work(void) {
    return burn(0.3);
}

int main(void) {
    double seconds = work();
    printf("%d %f\n", getpid(), seconds);
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    return 0;
}
