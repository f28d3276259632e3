/* Usage: changing steady | slowing | phases. Each takes two seconds of CPU time, and slowing
 * four, for enough samples on a busy machine. Prints the wall time of the later half. */
#include "burn.h"

#include <stdio.h>
#include <string.h>

#define UNIT 0.0033 /* seconds; no multiple of the kernel's tick */

static volatile double sink;

__attribute__((noinline)) static void read_input(void) {
    sink = burn(0.05);
}

__attribute__((noinline)) static void force(int units) {
    sink = burn(units * UNIT);
}

__attribute__((noinline)) static void search(int units) {
    sink = -burn(units * UNIT); /* or the compiler would make the two functions one */
}

static void steps_for(int seconds, int of_force, int of_search) {
    for (int step = 0; step * (of_force + of_search) * UNIT < seconds; step++) {
        force(of_force);
        search(of_search);
    }
}

int main(int count, char **words) {
    const char *mode = count > 1 ? words[1] : "steady";
    int phases = !strcmp(mode, "phases"), half = strcmp(mode, "slowing") ? 1 : 2;
    read_input();
    steps_for(half, 3, phases ? 0 : 1);
    double middle = wall_seconds();
    steps_for(half, phases ? 0 : 3, strcmp(mode, "steady") ? 8 : 1);
    printf("%f\n", wall_seconds() - middle);
    return 0;
}
