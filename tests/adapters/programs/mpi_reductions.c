// Three reductions of 8 bytes.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    double one = 1, sum = 0;
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 3; i++)
        MPI_Allreduce(&one, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    printf("sum %g\n", sum);
    return MPI_Finalize();
}
