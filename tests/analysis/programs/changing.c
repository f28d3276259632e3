/* Usage: changing steady | slowing | phases. Each takes about a second of CPU time.
 * Prints the wall time until the middle step, and that from there on. */
#include "burn.h"

#include <stdio.h>
#include <string.h>

enum {
    STEPS = 120
};

static volatile double sink;

__attribute__((noinline)) static void read_input(void) {
    sink = burn(0.05);
}

__attribute__((noinline)) static void force(void) {
    sink = burn(0.003);
}

__attribute__((noinline)) static void search(double seconds) {
    sink = burn(seconds);
}

int main(int count, char **words) {
    const char *mode = count > 1 ? words[1] : "steady";
    double start = wall_seconds(), middle = 0;
    read_input();
    for (int step = 0; step < STEPS; step++) {
        int late = step >= STEPS / 2;
        if (step == STEPS / 2)
            middle = wall_seconds();
        if (!strcmp(mode, "steady")) {
            force();
            search(0.004);
        } else if (!strcmp(mode, "slowing")) {
            force();
            search(late ? 0.008 : 0.001);
        } else if (late) {
            search(0.008);
        } else {
            force();
            force();
        }
    }
    printf("%f %f\n", middle - start, wall_seconds() - middle);
    return 0;
}
