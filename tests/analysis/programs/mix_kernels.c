/* Kernels of one kind of instruction each. They are long, so that it does not matter by how many
 * instructions a processor's interrupt is late, and start from 0, which needs no load on which a
 * sample could fall. Arguments: pairs of a kernel and its seconds. */
#include "burn.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline, noclone)) static void
#define ROUNDS 20000
#define LOOP_OF(instruction, ...)                                                                  \
    for (int round = 0; round < ROUNDS; round++)                                                   \
    __asm__ volatile(".rept 128\n" instruction "\n.endr" : __VA_ARGS__)

typedef double two __attribute__((vector_size(16)));
typedef double four __attribute__((vector_size(32)));

KERNEL scalar(void) {
    double x = 0;
    LOOP_OF("mulsd %0, %0", "+x"(x)); // scalar's line
}

KERNEL sse(void) {
    two x = {0};
    LOOP_OF("mulpd %0, %0", "+x"(x));
}

__attribute__((target("avx2"), always_inline)) static inline void inlined(void) {
    four x = {0};
    LOOP_OF("vmulpd %0, %0, %0", "+x"(x));
}

__attribute__((target("avx2"))) KERNEL avx2(void) {
    inlined();
}

KERNEL chase(void) {
    void *link = (void *)&link, *at = link;
    LOOP_OF("mov (%0), %0", "+r"(at) : : "memory");
}

KERNEL divide(void) {
    double x = 1;
    LOOP_OF("divsd %0, %0", "+x"(x));
}

KERNEL in_libm(void) {
    static volatile double x = 0.7, sum;
    for (int round = 0; round < 10 * ROUNDS; round++)
        sum = jn(40, x);
}

__attribute__((noinline)) static void repeat(void (*kernel)(void), double seconds) {
    for (double start = thread_seconds(); thread_seconds() - start < seconds;)
        for (int i = 0; i < 4; i++)
            kernel();
}

// One function that is scalar on one thread and packed on another.
KERNEL either(int packed) {
    two x = {0};
    if (packed)
        LOOP_OF("mulpd %0, %0", "+x"(x));
    else
        LOOP_OF("mulsd %0, %0", "+x"(x));
}

KERNEL either_scalar(void) {
    either(0);
    __asm__ volatile("");
}

KERNEL either_packed(void) {
    either(1);
    __asm__ volatile("");
}

static void *second_thread(void *seconds) {
    repeat(either_packed, *(double *)seconds);
    return NULL;
}

static void both(double seconds) {
    pthread_t thread;
    repeat(either_scalar, seconds);
    if (pthread_create(&thread, NULL, second_thread, &seconds) || pthread_join(thread, NULL))
        exit(1);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*kernel)(void);
    } kernels[] = {{"scalar", scalar}, {"sse", sse},       {"avx2", avx2},
                   {"chase", chase},   {"divide", divide}, {"libm", in_libm}};
    for (int i = 1; i + 1 < argc; i += 2) {
        double seconds = strtod(argv[i + 1], NULL);
        if (!strcmp(argv[i], "both"))
            both(seconds);
        else if (!strcmp(argv[i], "avx2") && !__builtin_cpu_supports("avx2"))
            puts("no avx2");
        else
            for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++)
                if (!strcmp(argv[i], kernels[k].name))
                    repeat(kernels[k].kernel, seconds);
    }
    return 0;
}
