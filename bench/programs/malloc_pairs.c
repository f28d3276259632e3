/* What a profiler adds to a malloc and its free. A library, so that memray's Python can load it.
 *
 * Short rounds through the public names alternate with rounds through glibc's own, which no
 * profiler wraps. All rounds of a batch count, so that rare samples do; the median is over batches.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    BATCHES = 21,
    ROUNDS = 10,
    PAIRS = 5000,
    LIVE = 64,
    MAX_THREADS = 2,
};

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void libc_free(void *block) __asm__("__libc_free");

static double thread_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

/* Blocks of 16 to 128 bytes, of which the oldest is freed. */
__attribute__((noinline)) static double time_round(void *(*allocate)(size_t),
                                                   void (*release)(void *)) {
    void *blocks[LIVE] = {0};
    double start = thread_ns();
    for (size_t i = 0; i < PAIRS; i++) {
        release(blocks[i % LIVE]);
        blocks[i % LIVE] = allocate(16 + 16 * (i % 8));
    }
    for (size_t i = 0; i < LIVE; i++)
        release(blocks[i]);
    return thread_ns() - start;
}

static void *print_batches(void *unused) {
    for (int batch = 0; batch < BATCHES; batch++) {
        double bare = 0, wrapped = 0;
        for (int round = 0; round < ROUNDS; round++) {
            bare += time_round(libc_malloc, libc_free);
            wrapped += time_round(malloc, free);
        }
        dprintf(1, "measured %.3f %.3f\n", bare / (ROUNDS * PAIRS), wrapped / (ROUNDS * PAIRS));
    }
    return unused;
}

/* Prints the nanoseconds of a bare and of a wrapped pair, for each batch of each thread. */
void time_pairs(int threads) {
    pthread_t others[MAX_THREADS];
    for (int i = 1; i < threads; i++)
        pthread_create(&others[i], NULL, print_batches, NULL);
    print_batches(NULL);
    for (int i = 1; i < threads; i++)
        pthread_join(others[i], NULL);
}
