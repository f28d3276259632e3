// launched_rank ENDING [GATE]: burns 0.15 s of CPU time more on each rank, prints
// "RANK SECONDS", and ends by "finalize", "return" or "abort". With GATE, it first makes the file
// GATE.RANK and waits until the file GATE exists. Built with -DSERIAL, it uses no MPI.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifndef SERIAL
#include <mpi.h>
#endif

static volatile double sink;

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

__attribute__((noinline)) double rank_work(double seconds) {
    double start = cpu_seconds();
    while (cpu_seconds() - start < seconds)
        for (int i = 0; i < 100000; i++)
            sink += i;
    return cpu_seconds() - start;
}

static void wait_at(const char *gate, int rank) {
    char path[4096];
    snprintf(path, sizeof path, "%s.%d", gate, rank);
    FILE *arrived = fopen(path, "w");
    if (arrived)
        fclose(arrived);
    while (access(gate, F_OK) != 0)
        usleep(10000);
}

int main(int argc, char **argv) {
    int rank;
#ifdef SERIAL
    rank = atoi(getenv("OMPI_COMM_WORLD_RANK") ?: getenv("PMI_RANK") ?: "0");
#else
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    if (argc > 2)
        wait_at(argv[2], rank);
    printf("%d %f\n", rank, rank_work(0.15 * (rank + 1)));
    fflush(stdout);
#ifndef SERIAL
    MPI_Barrier(MPI_COMM_WORLD);
    if (!strcmp(argv[1], "return"))
        return 0;
    if (!strcmp(argv[1], "abort") && rank == 1)
        MPI_Abort(MPI_COMM_WORLD, 7);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
#endif
    return 0;
}
