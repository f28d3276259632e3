// What differs between MPI libraries, and the few local questions that we ask of them.
// The questions go to PMPI, so no tool sees them, and none of them communicates.
#ifndef NESTPROF_ADAPTERS_MPI_LIBRARY_H
#define NESTPROF_ADAPTERS_MPI_LIBRARY_H

#include <stdbool.h>
#include <stdint.h>

// Any argument of an MPI function: a pointer, an integer or a handle.
typedef uintptr_t word;

enum handle_kind {
    HANDLE_COMM,
    HANDLE_TYPE,
    HANDLE_REQUEST,
    HANDLE_KINDS
};

struct library {
    word world, in_place;
    int root; // MPI_ROOT
    int cartesian, graph;
    bool handles_are_ints; // else they are pointers
    // The Fortran functions at these addresses take 8-byte integers.
    uintptr_t wide_start, wide_size;
};

// Valid once library_identify has returned true, as is everything below.
extern struct library library __attribute__((visibility("hidden")));

// Every real MPI defines it. Stubs do not, nor do tools, although Darshan has a PMPI_Init.
#define LIBRARY_LANDMARK "PMPI_Comm_rank"

// Of the library with that landmark. False for one whose constants we do not know.
bool library_identify(const void *landmark);

// Call after MPI_Init.
void library_started(void);

static inline bool library_takes_wide_integers(const void *fortran_function) {
    return (uintptr_t)fortran_function - library.wide_start < library.wide_size;
}

word library_handle_from_fortran(enum handle_kind kind, int handle);
word library_file_from_fortran(int handle); // a pointer in every MPI; 0 if it cannot be told
bool library_is_fortran_in_place(word buffer);

// Handles must be valid.
uint64_t library_type_size(word type);
uint64_t library_fortran_type_size(int type);
int library_rank(word comm);
int library_size(word comm);
bool library_is_inter(word comm);
int library_peers(word comm); // the remote group of an intercommunicator, else the group
int library_out_neighbours(word comm);
int library_world_rank(word comm, int peer); // negative for a process of another world
bool library_allows_overlapping_calls(void); // MPI_THREAD_MULTIPLE

#endif
