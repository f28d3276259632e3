// Prints, for each round, the nanoseconds of two clock reads and those that the shim adds to a
// call. PMPI goes past the shim, so both sides run in one process.
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    ROUNDS = 301,
    CALLS = 2000
};

static double now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

#define NS_EACH(statement)                                                                         \
    ({                                                                                             \
        double start = now_ns();                                                                   \
        for (int i = 0; i < CALLS; i++)                                                            \
            (statement);                                                                           \
        (now_ns() - start) / CALLS;                                                                \
    })
#define ADDED(call) (NS_EACH(call) - NS_EACH(P##call))

static double added_ns(const char *name) {
    static MPI_Request request = MPI_REQUEST_NULL;
    static double mine, sum;
    if (strcmp(name, "wait") == 0)
        // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): a null request is valid
        return ADDED(MPI_Wait(&request, MPI_STATUS_IGNORE));
    if (strcmp(name, "allreduce") == 0)
        return ADDED(MPI_Allreduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD));
    return ADDED(MPI_Sendrecv(&mine, 1, MPI_DOUBLE, 0, 0, &sum, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD,
                              MPI_STATUS_IGNORE));
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    for (int round = 0; argc > 1 && round < ROUNDS; round++) {
        double reads = 2 * NS_EACH(__builtin_ia32_rdtsc());
        printf("%g %g\n", reads, added_ns(argv[1]));
    }
    MPI_Finalize();
}
