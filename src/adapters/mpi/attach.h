// Decides which of the definitions in the process get the wrappers: those of the first MPI to be
// loaded, or of a profiling tool in front of it.
#ifndef NESTPROF_ADAPTERS_MPI_ATTACH_H
#define NESTPROF_ADAPTERS_MPI_ATTACH_H

#include "adapters/redirect/redirect.h"

// That MPI's LIBRARY_LANDMARK.
const void *attached_library(void);

// Each adds the wrappers of its language to the list.
void list_c_wrappers(struct redirect **list);
void list_fortran_wrappers(struct redirect **list);
void list_file_wrappers(struct redirect **list); // of both

#endif
