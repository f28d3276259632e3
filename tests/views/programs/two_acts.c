/* Works in `first_act`, naps, fills memory, and works in a thread in `second_act`. Prints the
 * seconds of both, and with an argument then says so and waits to be killed. */
#include "burn.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BLOCK_SIZE = 64 << 20
};

static double seconds[2];
static char *volatile block;

__attribute__((noinline)) static void first_act(void) {
    seconds[0] = burn(0.3);
}

__attribute__((noinline)) static void *second_act(void *unused) {
    seconds[1] = burn(0.4);
    return unused;
}

int main(int argc, char **argv) {
    pthread_t thread;
    (void)argv;
    first_act();
    usleep(300000);
    block = malloc(BLOCK_SIZE);
    if (!block)
        return 1;
    memset(block, 1, BLOCK_SIZE);
    if (pthread_create(&thread, NULL, second_act, NULL) || pthread_join(thread, NULL))
        return 1;
    printf("%f %f\n", seconds[0], seconds[1]);
    fflush(stdout);
    if (argc > 1)
        for (;;)
            pause();
    return 0;
}
