/* Every rank holds 100 MiB until its end. The last also loses 4 MiB in each of 100 steps. */
#include <mpi.h>
#include <stdlib.h>

static void *volatile sink;

__attribute__((noinline)) static void setup(void) {
    sink = malloc(100 << 20);
}

__attribute__((noinline)) static void remesh(int leaks) {
    sink = malloc(4 << 20);
    if (!leaks)
        free(sink);
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    setup();
    void *mesh = sink;
    for (int step = 0; step < 100; step++)
        remesh(rank == ranks - 1);
    free(mesh);
    return MPI_Finalize();
}
