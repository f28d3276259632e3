// planted SERIAL SHARED THREADS: burns SERIAL seconds alone, then divides SHARED among the threads.
// Prints the CPU seconds of the serial part.
#include "burn.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static __attribute__((noinline)) double write_output(double seconds) {
    return burn(seconds);
}

static __attribute__((noinline)) void *relax(void *seconds) {
    (void)burn(*(double *)seconds);
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    pthread_t helper;
    int threads = atoi(argv[3]);
    double share = atof(argv[2]) / threads;
    printf("%f\n", write_output(atof(argv[1])));
    if (threads > 1)
        pthread_create(&helper, NULL, relax, &share);
    relax(&share);
    return threads > 1 ? pthread_join(helper, NULL) : 0;
}
