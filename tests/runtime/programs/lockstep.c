// lockstep STEPS [THREADS]: timers and counters that keep in step, so that a torn value shows.
// Each step goes down one of PATHS paths, which are all met in the first PATHS steps:
//     step > path N > leaf, with FLOPS flops and ITEMS items in each leaf.
#include "scenario.h"

#include <nestprof.h>

enum {
    PATHS = 200,
    MAX_THREADS = 8
};

// Each addition changes both halves of the sum.
#define FLOPS 1000003.0
#define ITEMS 999983.0

static long steps;

static __attribute__((noinline)) void spin(void) {
    unsigned long state = 1;
    for (int i = 0; i < 20000; i++) {
        state = state * 6364136223846793005UL + 1;
        __asm__ volatile("" : "+r"(state));
    }
}

static void *take_steps(void *unused) {
    for (long step = 0; step < steps; step++) {
        char name[32];
        snprintf(name, sizeof name, "path %ld", step % PATHS);
        NESTPROF_SCOPE("step");
        nestprof_begin(name);
        NESTPROF_BEGIN("leaf");
        nestprof_add_flops(FLOPS);
        nestprof_count("items", ITEMS);
        spin();
        NESTPROF_END("leaf");
        nestprof_end(name);
    }
    return unused;
}

static long kilobytes(const char *key) {
    char line[256];
    long peak = 0;
    FILE *status = fopen("/proc/self/status", "r");
    CHECK(status);
    while (fgets(line, sizeof line, status))
        if (!strncmp(line, key, strlen(key)))
            peak = strtol(line + strlen(key), NULL, 10);
    fclose(status);
    return peak;
}

int main(int argc, char **argv) {
    CHECK(argc > 1);
    steps = strtol(argv[1], NULL, 10);
    long count = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
    pthread_t others[MAX_THREADS];
    CHECK(count <= MAX_THREADS);
    for (long i = 1; i < count; i++)
        others[i] = start_thread(take_steps);
    take_steps(NULL);
    for (long i = 1; i < count; i++)
        pthread_join(others[i], NULL);
    // Its peaks of address space and resident memory, in kilobytes.
    printf("%ld %ld\n", kilobytes("VmPeak:"), kilobytes("VmHWM:"));
    return 0;
}
