// What files cost, by file and by the user's function: time blocked on them, system time in calls
// on them, and all of MPI-IO.
#ifndef NESTPROF_ANALYSIS_FILES_FILE_COSTS_H
#define NESTPROF_ANALYSIS_FILES_FILE_COSTS_H

#include "analysis/engine/listing.h"
#include "analysis/files/file_map.h"

// Seconds are reduced over ranks by the selection's statistic, and calls and bytes are added up.
// NAN and NULL are unknown.
struct file_cost {
    const char *path;   // for a function, its costliest; a * stands for the numbers of a series
    double files;       // that were seen of such a series, or 1
    struct label place; // the user's function, at its costliest call
    const char *call;   // what it calls there
    double seconds;
    double calls, bytes; // reads and writes, where all were counted
    // Of most of the time: the operation, the way in which it is done, and its median size.
    enum operation operation;
    enum way way;
    double request_size;
    // Only for a function:
    double system_size; // the median size of the system calls that its counted MPI-IO comes to
    double longest, longest_rank; // the seconds of the rank that has the most
    bool on_one_rank;             // of several; the others have next to none
    double recoverable;           // wall time, without what other threads and ranks fill with work
};

struct io_totals {
    double read_calls, read_bytes, write_calls, write_bytes;
};

// Borrows the profile. Each list is by falling seconds.
struct file_costs {
    struct listing texts; // and warnings, the statistic and the selection in words
    bool known;           // else the profile has neither states nor MPI-IO
    double seconds;       // of all rows
    double recoverable;   // as for a function, of all rows
    double wall;          // of the longest rank
    VECTOR(struct file_cost) rows, functions;
    VECTOR(struct file_cost) mpi_files; // their calls and bytes, whoever made them; no seconds
    struct io_totals process, mpi;
};

// Goes by `wall` and the timers, whichever metric the selection names. Free the result either way.
bool file_costs_of(struct file_costs *costs, const struct profile *profile,
                   const struct selection *selection, struct error *error);
void file_costs_free(struct file_costs *costs);

#endif
