// launched_rank ENDING [GATE]: works, gives a timer its process id as flops, prints "RANK PID",
// and ends by "finalize", "return" or "abort". With GATE, it first makes the file GATE.RANK and
// waits until the file GATE exists. Built with -DSERIAL, it uses no MPI.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifndef SERIAL
#include <mpi.h>
#endif

static volatile double sink;

__attribute__((noinline)) static void rank_work(void) {
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 5;)
        for (int i = 0; i < 100000; i++)
            sink += i;
}

// Not linked with the runtime, so that only preloading can bring it.
static void leave_mark(void) {
    void *self = dlopen(NULL, RTLD_NOW);
    void (*begin)(const char *) = dlsym(self, "nestprof_begin");
    void (*end)(const char *) = dlsym(self, "nestprof_end");
    void (*add_flops)(double) = dlsym(self, "nestprof_add_flops");
    if (!begin)
        return;
    begin("mark");
    add_flops(getpid());
    end("mark");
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
    rank = atoi(getenv("OMPI_COMM_WORLD_RANK") ?: getenv("SLURM_PROCID") ?: getenv("PMI_RANK"));
#else
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    if (argc > 2)
        wait_at(argv[2], rank);
    leave_mark();
    rank_work();
    printf("%d %d\n", rank, getpid());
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
