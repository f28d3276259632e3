#include "adapters/mpi/wrappers.h"

#define WRAPPER(symbol, binding, Name, count, before, after)                                       \
    static struct redirect redirect_##symbol;                                                      \
    static int symbol(PARAMETERS_##count) {                                                        \
        __attribute__((unused)) struct call call = {binding, false, communicators_freed,           \
                                                    (word[(count) + 1]){ARGUMENTS_##count}};       \
        struct library_call *timer = BEGIN(Name);                                                  \
        if (recording_is_possible)                                                                 \
            (before);                                                                              \
        struct lateness_call state = {0};                                                          \
        HOOK(lateness_before, Name);                                                               \
        int error = NEXT(symbol)(ARGUMENTS_##count);                                               \
        if (timer)                                                                                 \
            recording_end(timer);                                                                  \
        if (!error && recording_is_possible)                                                       \
            (after);                                                                               \
        if (!error)                                                                                \
            HOOK(lateness_after, Name);                                                            \
        return error;                                                                              \
    }

#define WRAP(Name, name, count, ierror, fortran_count, before, after)                              \
    WRAPPER(MPI_##Name, BINDING_C, Name, count, before, after)
#define WRAP_LARGE(Name, count, after)                                                             \
    WRAPPER(MPI_##Name##_c, BINDING_C_LARGE, Name, count, (void)0, after)

#include "adapters/mpi/functions.h"

// Other tools take more arguments after the level. Those in registers are passed on.
static struct redirect redirect_MPI_Pcontrol;
static int MPI_Pcontrol(int level, word a1, word a2, word a3, word a4, word a5) {
    int (*next)(int level, ...) = redirect_MPI_Pcontrol.next;
    recording_set_level(level);
    return next(level, a1, a2, a3, a4, a5);
}

#undef WRAPPER
#define WRAPPER(symbol, ...) LIST(symbol)

void list_c_wrappers(struct redirect **list) {
#include "adapters/mpi/functions.h" // NOLINT(readability-duplicate-include)
    LIST(MPI_Pcontrol)
}
