/* Ranks that wait for each other, by the mode in the first argument. Delays are sleeps, so a busy
 * machine changes them little. Each rank writes `waits.RANK`: the line and seconds of each call. */
#include "burn.h"

#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static FILE *account;
static int rank, size;
static double value;

#define TIMED(call)                                                                                \
    do {                                                                                           \
        double start = wall_seconds();                                                             \
        call;                                                                                      \
        double seconds = wall_seconds() - start;                                                   \
        fprintf(account, "%d %.9f\n", __LINE__, seconds);                                          \
    } while (0)

#define ONE &value, 1, MPI_DOUBLE

static __attribute__((noinline)) void pack_halo(void) {
    usleep(150000);
    __asm__ volatile(""); /* keeps its frame */
}

static __attribute__((noinline)) void regrid(void) {
    burn(0.06);
}

static __attribute__((noinline)) void advance(void) {
    burn(0.002);
}

/* In a communicator whose ranks run the other way. */
static void take_turns(void) {
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    for (int step = 0; step < 8; step++) {
        if (step % size == rank)
            regrid();
        advance();
        TIMED(MPI_Allreduce(MPI_IN_PLACE, ONE, MPI_SUM, reversed));
    }
    MPI_Comm_free(&reversed);
}

/* More calls than are kept. */
static void stall(void) {
    for (int step = 1; step <= 1300; step++) {
        if (step % 400 == 0 && step / 400 % size == rank)
            pack_halo();
        TIMED(MPI_Barrier(MPI_COMM_WORLD));
    }
}

static void pass_on(void) {
    for (int step = 0; step < 4; step++) {
        if (rank)
            TIMED(MPI_Recv(ONE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
        if (rank == 0)
            pack_halo();
        if (rank + 1 < size)
            MPI_Send(ONE, rank + 1, 0, MPI_COMM_WORLD);
        TIMED(MPI_Barrier(MPI_COMM_WORLD));
    }
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows no persistent requests */
static void receive_in_every_way(void) {
    MPI_Request request;
    MPI_Irecv(ONE, 1, 0, MPI_COMM_WORLD, &request);
    TIMED(MPI_Wait(&request, MPI_STATUS_IGNORE)); /* named */
    MPI_Recv_init(ONE, 1, 0, MPI_COMM_WORLD, &request);
    MPI_Start(&request);
    TIMED(MPI_Wait(&request, MPI_STATUS_IGNORE)); /* named */
    MPI_Request_free(&request);
    TIMED(MPI_Recv(ONE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)); /* hidden */
    MPI_Status status;
    MPI_Irecv(ONE, 1, 0, MPI_COMM_WORLD, &request);
    TIMED(MPI_Waitall(1, &request, &status));     /* hidden */
    MPI_Ibarrier(MPI_COMM_WORLD, &request);       /* may get the same handle */
    TIMED(MPI_Wait(&request, MPI_STATUS_IGNORE)); /* hidden */
}

static void send_late(void) {
    MPI_Request request;
    for (int i = 0; i < 4; i++) {
        pack_halo();
        MPI_Ssend(ONE, 0, 0, MPI_COMM_WORLD);
    }
    pack_halo();
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

/* The ranks then disagree on the number of each call. */
static void pause_one(void) {
    for (int step = 0; step < 4; step++) {
        MPI_Pcontrol(rank || step);
        if (step % size == rank)
            usleep(20000);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    char name[32];
    snprintf(name, sizeof name, "waits.%d", rank);
    if (argc < 2 || !(account = fopen(name, "w")))
        return 1;
    if (!strcmp(argv[1], "turns"))
        take_turns();
    else if (!strcmp(argv[1], "stalls"))
        stall();
    else if (!strcmp(argv[1], "chain"))
        pass_on();
    else if (!strcmp(argv[1], "requests"))
        (rank ? send_late : receive_in_every_way)();
    else
        pause_one();
    MPI_Finalize();
    return fclose(account);
}
