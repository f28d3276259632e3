// Works in first_phase until a file "next" exists, and in second_phase until "stop" does.
// With an argument, rank 1 sleeps inside a timer instead.
#include "burn.h"

#include <nestprof.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#define PHASE(name, last_file)                                                                     \
    __attribute__((noinline)) static void name(int sleeps) {                                       \
        NESTPROF_SCOPE(#name " timer");                                                            \
        while (access(last_file, F_OK) != 0)                                                       \
            sleeps ? (void)usleep(20000) : (void)burn(0.02);                                       \
    }
PHASE(first_phase, "next")
PHASE(second_phase, "stop")

int main(int argc, char **argv) {
    int rank = 1;
    (void)argv;
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
#endif
    first_phase(argc > 1 && rank == 1);
    second_phase(argc > 1 && rank == 1);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
}
