// many_threads N: N threads are alive at once, and each spends a millisecond of CPU time in a
// timer.
#include <nestprof.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

static pthread_barrier_t everyone;

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void *work(void *unused) {
    pthread_barrier_wait(&everyone);
    NESTPROF_BEGIN("work");
    for (double end = cpu_seconds() + 0.001; cpu_seconds() < end;)
        for (int step = 0; step < 20000; step++)
            __asm__ volatile("");
    NESTPROF_END("work");
    pthread_barrier_wait(&everyone);
    return unused;
}

int main(int argc, char **argv) {
    static pthread_t threads[10000];
    size_t count = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    if (count > sizeof threads / sizeof *threads ||
        pthread_barrier_init(&everyone, NULL, (unsigned)count) != 0)
        return 2;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 64 << 10);
    for (size_t i = 0; i < count; i++)
        if (pthread_create(&threads[i], &small, work, NULL) != 0)
            return 1;
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
