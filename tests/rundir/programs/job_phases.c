// An MPI program with known phases. Rank R works for (R + 1) tenths of a second, and prints its
// rank and the CPU seconds of that work. The argument asks for more work during a pause, or
// says how the last rank ends.
#include "burn.h"

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) static double work(int rank) {
    return burn(0.1 * (rank + 1));
}

int main(int argc, char **argv) {
    const char *ending = argc > 1 ? argv[1] : "";
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    printf("%d %f\n", rank, work(rank));
    fflush(stdout);
    if (!strcmp(ending, "pause")) {
        MPI_Pcontrol(0);
        work(2);
        MPI_Pcontrol(1);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == size - 1) {
        if (!strcmp(ending, "abort"))
            MPI_Abort(MPI_COMM_WORLD, 3);
        if (!strcmp(ending, "kill"))
            raise(SIGKILL);
        if (!strcmp(ending, "exit"))
            exit(0);
        // NOLINTNEXTLINE(cert-env33-c): the child is the point
        if (!strcmp(ending, "child") && system("env -i /bin/true") != 0)
            return 1;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
