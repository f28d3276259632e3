/* Spends its time in OpenBLAS's dgemm, whose assembly kernels have no usable unwind data.
 * Prints the CPU seconds of each of the two callers. */
#include "burn.h"

#include <cblas.h>
#include <stdio.h>

enum {
    SIZE = 400
};
static double a[SIZE * SIZE], b[SIZE * SIZE], c[SIZE * SIZE];

__attribute__((noinline)) static double multiply_for(double seconds) {
    double start = thread_seconds();
    while (thread_seconds() - start < seconds)
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, SIZE, SIZE, SIZE, 1, a, SIZE, b,
                    SIZE, 0, c, SIZE);
    return thread_seconds() - start;
}

__attribute__((noinline)) static void predictor(void) {
    printf("predictor %f\n", multiply_for(1.0));
}

__attribute__((noinline)) static void corrector(void) {
    printf("corrector %f\n", multiply_for(0.5));
}

int main(void) {
    for (int i = 0; i < SIZE * SIZE; i++)
        a[i] = b[i] = 1.0 / (i + 1);
    predictor();
    corrector();
    return 0;
}
