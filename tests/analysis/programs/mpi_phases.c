// Two ranks: rank 1 works while rank 0 waits for it inside `exchange`; then both send in each way.
#include <mpi.h>
#include <nestprof.h>
#include <time.h>

#define KEPT __attribute__((noinline))

static double sent[4096], received[4096];
static volatile int phases;

KEPT void work(double seconds) {
    clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC);
    while (clock() < end)
        for (volatile int i = 0; i < 20000; i++)
            ;
}

KEPT void exchange(void) {
    MPI_Allreduce(sent, received, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    phases++;
}

KEPT void solve(int rank) {
    work(rank ? 0.5 : 0.1);
    exchange();
    phases++;
}

static void send_in_each_way(int other) {
    MPI_Request requests[3];
    double sum;
    nestprof_begin("halo");
    nestprof_begin("post");
    MPI_Irecv(received, 4096, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(sent, 4096, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Iallreduce(sent, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &requests[2]);
    nestprof_end("post");
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    nestprof_end("halo");
    MPI_Sendrecv(sent, 4096, MPI_DOUBLE, other, 1, received, 4096, MPI_DOUBLE, other, 1,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    solve(rank);
    // Without timers, the report's outline is of functions.
    if (argc > 1)
        send_in_each_way(1 - rank);
    MPI_Finalize();
    return 0;
}
