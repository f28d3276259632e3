// Two ranks, of which one waits in a way that looks like work: by polling ("poll", "nap"), or with
// an idle thread ("threads"). With "chain" they work in turn. With "alone SECONDS" it works and
// then sleeps, without MPI.
#include "burn.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KEEP __attribute__((noinline, noipa))

KEEP static void solve(double seconds) {
    (void)burn(seconds);
}

KEEP static void await(bool naps) {
    for (int arrived = 0; !arrived;) {
        MPI_Iprobe(1, 0, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
        if (naps && !arrived)
            usleep(2000);
    }
    MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

KEEP static void back_off(double seconds) {
    usleep((useconds_t)(seconds * 1e6));
    __asm__ volatile("");
}

int main(int argc, char **argv) {
    int rank, level;
    if (!strcmp(argv[1], "alone")) {
        solve(0.1);
        back_off(strtod(argv[2], NULL));
        return 0;
    }
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (!strcmp(argv[1], "threads")) {
#pragma omp parallel for schedule(static) num_threads(2)
        for (int i = 0; i < 2; i++)
            solve(i ? 0 : 0.8);
        MPI_Barrier(MPI_COMM_WORLD);
    } else if (!strcmp(argv[1], "chain")) {
        if (rank == 0) {
            solve(0.4);
            MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
        }
        MPI_Recv(NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1) {
            solve(0.4);
            MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
        }
    } else if (rank == 1) {
        solve(1);
        MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
    } else {
        await(!strcmp(argv[1], "nap"));
    }
    MPI_Finalize();
}
