// Plants imbalances on two ranks. Each rank prints its number and the wall time that it worked.
#include "burn.h"

#include <mpi.h>
#include <nestprof.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define KEEP __attribute__((noinline, noipa))

static double worked;

KEEP static void spin(double seconds) {
    double start = wall_seconds();
    (void)burn(seconds);
    worked += wall_seconds() - start;
}

// The fence after each call keeps its caller on the stack.
#define PHASE(name)                                                                                \
    KEEP static void name(double seconds) {                                                        \
        spin(seconds);                                                                             \
        __asm__ volatile("");                                                                      \
    }
PHASE(shared_work)
PHASE(refine_mesh)
PHASE(push_particles)

KEEP static void wait_for_all(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    __asm__ volatile("");
}

static void read_slow_file(void) {
    NESTPROF_SCOPE("input");
    double start = wall_seconds();
    usleep(500000);
    worked += wall_seconds() - start;
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 3; step++) {
        shared_work(0.05);
        if (!strcmp(argv[1], "sleep") && rank == 0)
            read_slow_file();
        if (strcmp(argv[1], "sleep") != 0 && rank == 1)
            refine_mesh(0.2);
        wait_for_all();
        if (!strcmp(argv[1], "turns") && rank == 0)
            push_particles(0.2);
        wait_for_all();
    }
    printf("%d %f\n", rank, worked);
    MPI_Finalize();
}
