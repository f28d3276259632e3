// The first rank works while the others wait, and then the last. Nothing is communicated.
#include "burn.h"

#include <mpi.h>
#include <stdio.h>

__attribute__((noinline)) static double read_input(void) {
    return burn(0.3);
}

__attribute__((noinline)) static double write_output(void) {
    return burn(0.4);
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0)
        printf("%f\n", read_input());
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == size - 1)
        printf("%f\n", write_output());
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
