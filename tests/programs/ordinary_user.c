/* Prints its user id and the CPU seconds of its one busy function. */
#include "burn.h"

#include <stdio.h>
#include <unistd.h>

__attribute__((noinline)) static double work(void) {
    return burn(0.6);
}

int main(void) {
    printf("%u %f\n", getuid(), work());
    return 0;
}
