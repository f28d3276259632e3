// Tells the calls of MPI-IO apart by their file. Thread safe, and leaves errno alone.
#ifndef NESTPROF_ADAPTERS_MPI_FILE_NAMES_H
#define NESTPROF_ADAPTERS_MPI_FILE_NAMES_H

#include "adapters/mpi/library.h"

#include <stddef.h>

// The numbers of timers, as library_call_key takes them: below the first those of functions.h, then
// those of file_functions.h, and from the second on one for each function on each file.
enum {
    FIRST_FILE_FUNCTION = 512,
    FIRST_NAMED_CALL = 1024,
};

// Never freed. NULL is a file whose name is unknown, or found no room.
struct named_file;

// `name` is as the program gave it, and need not end with a NUL.
struct named_file *file_named(const char *name, size_t size);

struct named_file *file_of_handle(word handle);
void file_opened(word handle, struct named_file *file);
struct named_file *file_closing(word handle); // forgets the handle

struct file_timer {
    unsigned number;
    const char *name;
};

// The timer of that function on this file, or the function's own.
struct file_timer file_timer(struct named_file *file, struct file_timer function);

#endif
