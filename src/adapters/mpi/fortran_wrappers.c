// Open MPI's Fortran bypasses the C functions, and so does part of MPICH's. Where it does not, the
// C wrapper finds itself inside this one and counts nothing. Fortran's calls with large counts are
// left to the C wrappers.
#include "adapters/mpi/wrappers.h"

// mpi_f08 lets the program leave ierror out, but we need to know whether the call succeeded.
INLINE int *error_code(word *ierror, int *spare) {
    if (!*ierror)
        *ierror = (word)spare;
    return (int *)*ierror; // NOLINT(performance-no-int-to-ptr)
}

#define WRAPPER(symbol, binding, Name, ierror, count, before, after)                               \
    static struct redirect redirect_##symbol;                                                      \
    static void symbol(PARAMETERS_##count) {                                                       \
        int spare[2] = {0}; /* room for an 8-byte integer */                                       \
        int *error = error_code(&a##ierror, spare);                                                \
        struct library_call *timer = BEGIN(Name);                                                  \
        __attribute__((unused)) struct call call = {                                               \
            binding, library_takes_wide_integers(NEXT(symbol)), communicators_freed,               \
            (word[]){ARGUMENTS_##count}};                                                          \
        if (recording_is_possible)                                                                 \
            (before);                                                                              \
        struct lateness_call state = {0};                                                          \
        HOOK(lateness_before, Name);                                                               \
        NEXT(symbol)(ARGUMENTS_##count);                                                           \
        if (timer)                                                                                 \
            recording_end(timer);                                                                  \
        if (recording_is_possible && !*error)                                                      \
            (after);                                                                               \
        if (!*error)                                                                               \
            HOOK(lateness_after, Name);                                                            \
    }

// For mpif.h and `use mpi`; for `use mpi_f08`; and for that with array descriptors.
#define WRAP(Name, name, count, ierror, fortran_count, before, after)                              \
    WRAPPER(mpi_##name##_, BINDING_FORTRAN, Name, ierror, fortran_count, before, after)            \
    WRAPPER(mpi_##name##_f08_, BINDING_FORTRAN, Name, ierror, fortran_count, before, after)        \
    WRAPPER(mpi_##name##_f08ts_, BINDING_FORTRAN_TS, Name, ierror, fortran_count, before, after)
#define WRAP_LARGE(Name, count, after)

#include "adapters/mpi/functions.h"

// The standard gives it no ierror, but MPICH does.
#define PCONTROL(symbol)                                                                           \
    static struct redirect redirect_##symbol;                                                      \
    static void symbol(const int *level, word ierror) {                                            \
        recording_set_level(*level);                                                               \
        NEXT(symbol)(level, ierror);                                                               \
    }

PCONTROL(mpi_pcontrol_)
PCONTROL(mpi_pcontrol_f08_)

#undef WRAPPER
#define WRAPPER(symbol, ...) LIST(symbol)

void list_fortran_wrappers(struct redirect **list) {
#include "adapters/mpi/functions.h" // NOLINT(readability-duplicate-include)
    LIST(mpi_pcontrol_)
    LIST(mpi_pcontrol_f08_)
}
