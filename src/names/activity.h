// What a frame is, by the name of its function or its library: work, or which kind of waiting.
#ifndef NESTPROF_NAMES_ACTIVITY_H
#define NESTPROF_NAMES_ACTIVITY_H

#include <stdbool.h>

enum activity {
    ACTIVITY_WORK,
    ACTIVITY_MPI,
    ACTIVITY_SETUP,      // MPI's start-up and shutdown
    ACTIVITY_THREADS,    // waiting for other threads
    ACTIVITY_YIELDING,   // a pool thread in want of work
    ACTIVITY_MEETING,    // a library's routine in which ranks wait for each other, among its work
    ACTIVITY_ALLOCATING, // getting memory for its caller
};

struct role {
    enum activity activity;
    bool covers_callees; // all that it calls has the same activity
    bool plumbing;       // its name says nothing about the program
};

struct role role_of_function(const char *name); // without arguments
struct role role_of_library(const char *file);  // a base name; accepts NULL

// "Send" for "MPI_Send" and "PMPI_Send", and "send_" for Fortran's "mpi_send_" and "pmpi_send_".
// NULL for other names, such as a user's "mpi_setup".
const char *mpi_routine(const char *name);

#endif
