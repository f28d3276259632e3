/* timer_pairs SHAPE: prints, for each round, the nanoseconds of two bare clock reads and those of
 * a begin and end pair. With -DWITH_PETSC the timers and the clock are PETSc's.
 *
 * Rounds are far shorter than a time slice, so the median round was not interrupted. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef WITH_PETSC
#include <petscsys.h>
#include <petsctime.h>

typedef PetscLogEvent handle;
static PetscClassId class_id;

static handle make_timer(const char *name) {
    handle timer;
    PetscLogEventRegister(name, class_id, &timer);
    return timer;
}

static void start_library(void) {
    PetscInitializeNoArguments();
    PetscLogNestedBegin();
    PetscClassIdRegister("bench", &class_id);
}

#define ENTER(timer) (void)PetscLogEventBegin(timer, 0, 0, 0, 0)
#define LEAVE(timer) (void)PetscLogEventEnd(timer, 0, 0, 0, 0)
#define BEGIN_HOT() ENTER(timers[0])
#define END_HOT() LEAVE(timers[0])
#define read_clock MPI_Wtime
#else
#include <nestprof.h>

typedef nestprof_timer handle;
#define make_timer nestprof_register
#define start_library() (void)0
#define ENTER nestprof_enter
#define LEAVE nestprof_leave
#define BEGIN_HOT() NESTPROF_BEGIN("hot")
#define END_HOT() NESTPROF_END("hot")
#define read_clock __builtin_ia32_rdtsc
#endif

enum {
    ROUNDS = 301,
    PAIRS = 2000,
    CHILDREN = 1000,
    DEPTH = 100,
    RANDOM_CHILDREN = 200
};

static handle parent, timers[CHILDREN];
static char names[CHILDREN][32];

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static void bare_reads(void) {
    for (int i = 0; i < PAIRS; i++) {
        __asm__ volatile("" : : "g"(read_clock()));
        __asm__ volatile("" : : "g"(read_clock()));
    }
}

static void hot(void) {
    for (int i = 0; i < PAIRS; i++) {
        BEGIN_HOT();
        __asm__ volatile("" ::: "memory"); /* as the timed work would */
        END_HOT();
    }
}

static void in_turn(void) {
    for (int lap = 0; lap < PAIRS / CHILDREN; lap++)
        for (int i = 0; i < CHILDREN; i++) {
            ENTER(timers[i]);
            LEAVE(timers[i]);
        }
}

static __attribute__((noinline)) void descend(int levels) {
    ENTER(timers[0]);
    if (levels > 1)
        descend(levels - 1);
    LEAVE(timers[0]);
    __asm__ volatile(""); /* no tail call */
}

static void recursion(void) {
    for (int lap = 0; lap < PAIRS / DEPTH; lap++)
        descend(DEPTH);
}

/* The order never repeats, so no predictor can learn it. */
static void at_random(void) {
    static unsigned long state = 1;
    for (int i = 0; i < PAIRS; i++) {
        state = state * 6364136223846793005UL + 1442695040888963407UL;
        handle timer = timers[((state >> 32) * RANDOM_CHILDREN) >> 32];
        ENTER(timer);
        LEAVE(timer);
    }
}

#ifndef WITH_PETSC
static void by_name(void) {
    for (int i = 0; i < PAIRS; i++) {
        nestprof_begin(names[i % 8]);
        nestprof_end(names[i % 8]);
    }
}
#endif

static const struct shape {
    const char *name;
    void (*run)(void);
    int threads;
} shapes[] = {
    {"hot", hot, 1},
    {"in_turn", in_turn, 1},
    {"recursion", recursion, 1},
    {"at_random", at_random, 1},
#ifndef WITH_PETSC
    {"threads", hot, 2},
    {"by_name", by_name, 1},
#endif
};

static const struct shape *shape;
static pthread_barrier_t ready;

static void *measure(void *unused) {
    double clock_cost[ROUNDS], pair_cost[ROUNDS];
    ENTER(parent);
    pthread_barrier_wait(&ready);
    for (int round = 0; round < ROUNDS; round++) {
        double start = nanoseconds();
        bare_reads();
        double middle = nanoseconds();
        shape->run();
        pair_cost[round] = (nanoseconds() - middle) / PAIRS;
        clock_cost[round] = (middle - start) / PAIRS;
    }
    LEAVE(parent);
    for (int round = 0; round < ROUNDS; round++)
        printf("%.4f %.4f\n", clock_cost[round], pair_cost[round]);
    return unused;
}

int main(int argc, char **argv) {
    for (size_t i = 0; argc == 2 && i < sizeof shapes / sizeof *shapes; i++)
        if (strcmp(argv[1], shapes[i].name) == 0)
            shape = &shapes[i];
    if (!shape) {
        fputs("usage: timer_pairs SHAPE\n", stderr);
        return 2;
    }
    start_library();
    parent = make_timer("parent");
    for (int i = 0; i < CHILDREN; i++) {
        snprintf(names[i], sizeof names[i], "smooth level %d", i);
        timers[i] = make_timer(names[i]);
    }
    pthread_t second;
    int threads = shape->threads;
    pthread_barrier_init(&ready, NULL, (unsigned)threads);
    if (threads == 2 && pthread_create(&second, NULL, measure, NULL) != 0)
        return 1;
    measure(NULL);
    if (threads == 2)
        pthread_join(second, NULL);
#ifdef WITH_PETSC
    PetscFinalize();
#endif
    return 0;
}
