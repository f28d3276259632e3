/* A flame front in a tube: heat diffuses everywhere, and chemistry runs where the gas is hot.
 *
 *     mpicc -O2 -g -DUSE_MPI flame.c -o flame -lnestprof -lm
 *     mpirun -n 2 nestprof run ./flame
 *
 * Each rank has an equal length of the tube, but the flame lies in one rank's part, so the others
 * wait for its chemistry. `./flame balanced` divides the tube by cost instead. */
#include <math.h>
#include <nestprof.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef USE_MPI
#include <mpi.h>
#endif

enum {
    CELLS = 200000,
    STEPS = 400,
    SUBSTEPS = 12,
    COST_OF_HOT_CELL = 60
};

static const double IGNITION = 0.5;
static int rank = 0, ranks = 1;

static double initial_temperature(int cell) {
    double distance = (cell - 0.8 * CELLS) / (0.06 * CELLS);
    return 0.1 + exp(-distance * distance);
}

static int cost_of(int cell, int balanced) {
    return balanced && initial_temperature(cell) > IGNITION ? COST_OF_HOT_CELL : 1;
}

static int first_cell_of(int owner, int balanced) {
    long whole = 0, before = 0;
    for (int cell = 0; cell < CELLS; cell++)
        whole += cost_of(cell, balanced);
    int cell = 0;
    while (before < whole * owner / ranks)
        before += cost_of(cell++, balanced);
    return cell;
}

/* Cells 0 and count + 1 are copies of the neighbours' edges. */
static void exchange_edges(double *heat, int count) {
    NESTPROF_SCOPE("exchange");
    heat[0] = heat[1];
    heat[count + 1] = heat[count];
#ifdef USE_MPI
    int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int right = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    MPI_Sendrecv(&heat[1], 1, MPI_DOUBLE, left, 0, &heat[count + 1], 1, MPI_DOUBLE, right, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&heat[count], 1, MPI_DOUBLE, right, 1, &heat[0], 1, MPI_DOUBLE, left, 1,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#endif
}

static void diffuse(double *heat, int count) {
    NESTPROF_SCOPE("diffusion");
    double left = heat[0];
    for (int i = 1; i <= count; i++) {
        double here = heat[i];
        heat[i] += 0.25 * (left - 2 * here + heat[i + 1]);
        left = here;
    }
    nestprof_add_flops(5.0 * count);
}

static void react(double *heat, int count) {
    NESTPROF_SCOPE("chemistry");
    for (int i = 1; i <= count; i++)
        for (int substep = 0; substep < SUBSTEPS && heat[i] > IGNITION; substep++)
            heat[i] += 1e-5 * exp(-2 / heat[i]);
}

static double total_heat(const double *heat, int count) {
    double sum = 0;
    for (int i = 1; i <= count; i++)
        sum += heat[i];
#ifdef USE_MPI
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
#endif
    return sum;
}

int main(int argc, char **argv) {
#ifdef USE_MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#endif
    int balanced = argc > 1 && !strcmp(argv[1], "balanced");
    int first = first_cell_of(rank, balanced), count = first_cell_of(rank + 1, balanced) - first;
    double *heat = calloc((size_t)count + 2, sizeof *heat);
    if (!heat)
        return 1;
    for (int i = 1; i <= count; i++)
        heat[i] = initial_temperature(first + i - 1);

    for (int step = 0; step < STEPS; step++) {
        NESTPROF_SCOPE("time step");
        exchange_edges(heat, count);
        diffuse(heat, count);
        react(heat, count);
    }

    double sum = total_heat(heat, count);
    if (rank == 0)
        printf("mean temperature after %d steps: %.6f\n", STEPS, sum / CELLS);
    free(heat);
#ifdef USE_MPI
    MPI_Finalize();
#endif
    return 0;
}
