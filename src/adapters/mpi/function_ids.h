// A constant for each row of functions.h, such as FUNCTION_Allreduce, by which inlined hooks tell
// their wrappers apart at compile time.
#ifndef NESTPROF_ADAPTERS_MPI_FUNCTION_IDS_H
#define NESTPROF_ADAPTERS_MPI_FUNCTION_IDS_H

#include "adapters/mpi/rows.h"

#define WRAP(Name, ...) FUNCTION_##Name,
#define WRAP_LARGE(...)
enum function_id {
#include "adapters/mpi/functions.h"
};
#undef WRAP
#undef WRAP_LARGE

#endif
