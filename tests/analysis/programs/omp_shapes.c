/* OpenMP on two threads, in the shape that the argument names. It prints the CPU seconds that each
 * thread spent at work, and then those of the serial work. */
#include "burn.h"

#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

static double worked[2], worked_alone;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

APART void work(double seconds) {
    double used = burn(seconds);
#pragma omp atomic
    worked[omp_get_thread_num() % 2] += used;
}

/* With nothing to share, a compiler ends this function in a jump to the runtime. */
APART void triangle(void) {
#pragma omp parallel for schedule(runtime) /* triangle's directive */
    for (int i = 0; i < 20; i++)
        work(0.0005 * i);
}

APART void even(void) {
#pragma omp parallel for
    for (int i = 0; i < 2; i++)
        work(0.04);
}

APART void update(void) {
    worked_alone += burn(0.06);
}

APART void fixed_work(void) {
    work(0.1);
}

/* The body ends in a jump too. */
APART void jumps(void) {
#pragma omp parallel
    fixed_work();
    __asm__ volatile("");
}

APART void second_only(void) {
#pragma omp parallel for schedule(static)
    for (int i = 0; i < 2; i++)
        if (i == 1)
            work(0.3);
}

APART void one_task(void) {
    work(0.03);
    __asm__ volatile("");
}

APART void tasks(void) {
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 12; i++) {
#pragma omp task
        one_task();
    }
}

APART void nested(void) {
    omp_set_max_active_levels(2);
#pragma omp parallel
    {
        even();
        even();
        __asm__ volatile("");
    }
}

APART void once(void) {
    even();
    __asm__ volatile("");
}

APART void thrice(void) {
    for (int i = 0; i < 3; i++)
        even();
    __asm__ volatile("");
}

APART void queue_up(int critical) {
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < 60; i++) {
        if (critical) {
#pragma omp critical
            work(0.01);
        } else {
            pthread_mutex_lock(&mutex);
            work(0.01);
            pthread_mutex_unlock(&mutex);
        }
    }
}

int main(int argc, char **argv) {
    const char *shape = argc > 1 ? argv[1] : "";
    omp_set_num_threads(2);
    for (int step = 0; step < 6; step++) {
        if (!strcmp(shape, "triangle"))
            triangle();
        if (!strcmp(shape, "even") || !strcmp(shape, "serial"))
            even();
        if (!strcmp(shape, "serial"))
            update();
    }
    if (!strcmp(shape, "mutex") || !strcmp(shape, "critical"))
        queue_up(*shape == 'c');
    if (!strcmp(shape, "paths")) {
        jumps();
        second_only();
        tasks();
    }
    if (!strcmp(shape, "nested"))
        nested();
    if (!strcmp(shape, "callers")) {
        once();
        thrice();
    }
    printf("%f %f %f\n", worked[0], worked[1], worked_alone);
    return 0;
}
