// What a frame is, by the name of its function or its library: work, or which kind of waiting.
#ifndef NESTPROF_NAMES_ACTIVITY_H
#define NESTPROF_NAMES_ACTIVITY_H

#include <stdbool.h>

enum activity {
    ACTIVITY_WORK,
    ACTIVITY_MPI,
    ACTIVITY_SETUP,      // MPI's start-up and shutdown
    ACTIVITY_THREADS,    // waiting for other threads: a barrier, a condition, an idle worker
    ACTIVITY_YIELDING,   // a pool thread in want of work
    ACTIVITY_MEETING,    // a library's routine in which ranks wait for each other, among its work
    ACTIVITY_ALLOCATING, // getting memory for its caller
    ACTIVITY_POLLING,    // naps and yields between polls of MPI, outside the calls themselves
    ACTIVITY_JOINING,    // waiting for a thread to end
    ACTIVITY_LOCK,
    ACTIVITY_FILES, // on the CPU and off it, and all of MPI-IO
    ACTIVITY_PIPES, // and sockets and terminals
    ACTIVITY_SLEEP,
    ACTIVITY_CHILD,
    ACTIVITY_GPU,
    ACTIVITY_CORE, // ready to work, but without a processor
    ACTIVITY_SYSTEM,
    ACTIVITY_PAGE_FAULTS,
    ACTIVITY_UNKNOWN, // off the CPU for a cause that was not seen, and nestprof's own time
    ACTIVITY_COUNT
};

// The parts of the budget, in the order in which they are shown.
enum budget_part {
    PART_COMPUTE,
    PART_SYSTEM,
    PART_MPI,
    PART_THREADS,
    PART_LOCK,
    PART_IO,
    PART_SLEEP,
    PART_CHILD,
    PART_GPU,
    PART_CORE,
    PART_OTHER,
    PART_COUNT
};

enum budget_part budget_part(enum activity activity);
enum budget_part largest_part(const double seconds[PART_COUNT]);
const char *budget_part_name(enum budget_part part);  // for scripts: "threads"
const char *budget_part_words(enum budget_part part); // for people: "waiting for threads"

// Whose code it is.
enum owner {
    OWNER_USER,    // the program's, or that of a library that the table does not know
    OWNER_SYSTEM,  // libc, the languages' libraries, allocators
    OWNER_OPENMP,  // all of its own time is waiting
    OWNER_POOL,    // a library with threads of its own, which work and also spin
    OWNER_SERVICE, // MPI and what is below it, GPU drivers, libraries of file formats
    OWNER_INTERPRETER,
};

struct role {
    enum activity activity;
    enum owner owner;
    bool covers_callees; // all that it calls has the same activity
    bool plumbing;       // its name says nothing about the program
    bool guessed;        // from the name of a system call; a state below it knows better
    bool serves_caller;  // a call that a waiting loop makes, such as to read the clock
    bool polls;          // asks MPI for news, and returns at once
    bool of_package;     // it was installed among Python's packages
};

struct role role_of_function(const char *name); // without arguments
struct role role_of_library(const char *file);  // a base name; accepts NULL
// By both, so that a program's own `wait` is not taken for libc's. `file` may be NULL.
struct role role_of(const char *name, const char *file);

// Whether a process of this name is a shell or the like, whose job is to start others.
bool is_launcher_name(const char *name);

// "Send" for "MPI_Send" and "PMPI_Send", and "send_" for Fortran's "mpi_send_" and "pmpi_send_".
// NULL for other names, such as a user's "mpi_setup".
const char *mpi_routine(const char *name);

// "write" for glibc's aliases, such as "__GI___libc_write".
const char *libc_routine(const char *name);

#endif
