// The potential energy of a cloud of particles, over all pairs, with OpenMP.
#include <math.h>
#include <stdio.h>

enum {
    PARTICLES = 6000,
    STEPS = 40
};

static double x[PARTICLES], y[PARTICLES];

static double energy(void) {
    double sum = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum)
    for (int i = 0; i < PARTICLES; i++)
        for (int j = 0; j < i; j++)
            sum -= 1 / sqrt((x[i] - x[j]) * (x[i] - x[j]) + (y[i] - y[j]) * (y[i] - y[j]));
    return sum;
}

int main(void) {
    double total = 0;
    for (int step = 1; step <= STEPS; step++) {
        for (int i = 0; i < PARTICLES; i++) {
            x[i] = step * sqrt(i) * cos(i);
            y[i] = step * sqrt(i) * sin(i);
        }
        total += energy();
    }
    printf("mean energy %.0f\n", total / STEPS);
    return 0;
}
