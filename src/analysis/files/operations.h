// What a call does to a file, by its name.
#ifndef NESTPROF_ANALYSIS_FILES_OPERATIONS_H
#define NESTPROF_ANALYSIS_FILES_OPERATIONS_H

#include <stdbool.h>

enum operation {
    OPERATION_UNKNOWN,
    OPERATION_READ,
    OPERATION_WRITE,
    OPERATION_SYNC,
    OPERATION_METADATA, // open, close, stat, seek, remove and the like
    OPERATION_COUNT
};

const char *operation_name(enum operation operation); // NULL when unknown

enum operation operation_of_libc(const char *name);

struct mpi_operation {
    enum operation operation;
    bool collective; // of a read or a write
    bool transfers;  // each call is one request; not so the second half of a split collective
};

// Of a function of MPI-IO, by its name in C or Fortran.
struct mpi_operation operation_of_mpi(const char *name);

#endif
