// How an MPI function waits for other ranks, and where its data goes.
#ifndef NESTPROF_NAMES_MPI_CALLS_H
#define NESTPROF_NAMES_MPI_CALLS_H

enum mpi_waiting {
    WAITS_FOR_NONE, // it starts a transfer, or makes an object
    WAITS_FOR_SOME,
    WAITS_BY_POLLING,
    WAITS_FOR_ALL, // none leaves before the last has come; those that the adapter samples
};

enum mpi_spread {
    SPREAD_TO_ONE,   // or to none
    SPREAD_BY_STEPS, // a rank may handle as much in each of log2(ranks) steps
    SPREAD_FROM_ALL, // a rank may receive as much from every other
};

struct mpi_call {
    enum mpi_waiting waiting;
    enum mpi_spread spread;
};

struct mpi_call mpi_call_named(const char *name); // as C spells it: "MPI_Send"

#endif
