// The wrappers of MPI-IO, in C and Fortran. Each function has a timer for each file.
#include "adapters/mpi/arity.h"
#include "adapters/mpi/attach.h"
#include "adapters/mpi/file_names.h"
#include "adapters/mpi/recording.h"

#include <string.h>

// A file's handle is a pointer even in MPICH.
INLINE word handle_behind(struct call call, int position) {
    if (!pointer_at(call, position))
        return 0;
    return is_fortran(call) ? library_file_from_fortran(int_at(call, position))
                            : *(const word *)pointer_at(call, position);
}

INLINE struct named_file *first_file(struct call call) {
    return file_of_handle(is_fortran(call) ? handle_behind(call, 0) : call.arguments[0]);
}

// Before the call, since another thread may be given the handle as soon as it is free.
INLINE struct named_file *file_to_close(struct call call) {
    return file_closing(handle_behind(call, 0));
}

INLINE void opened(struct call call, struct named_file *file) {
    word handle = handle_behind(call, 4);
    if (handle)
        file_opened(handle, file);
}

// Fortran's strings have blanks around them, and their length after the other arguments.
static struct named_file *file_in_text(struct call call, int position, int length_position) {
    const char *name = pointer_at(call, position);
    if (!name || !is_fortran(call))
        return name ? file_named(name, strlen(name)) : NULL;
    size_t size = strnlen(name, (uint32_t)call.arguments[length_position]);
    for (; size && *name == ' '; size--)
        name++;
    while (size && name[size - 1] == ' ')
        size--;
    return file_named(name, size);
}

// Leaves `file` and `timer` for what follows the call.
#define BEGIN(Name, find)                                                                          \
    struct named_file *file = recording_is_possible ? (find) : NULL;                               \
    struct file_timer which =                                                                      \
        file_timer(file, (struct file_timer){FIRST_FILE_FUNCTION + __LINE__, "MPI_" #Name});       \
    struct library_call *timer =                                                                   \
        recording_begin(library_call_key(which.number, (uintptr_t)__builtin_return_address(0)),    \
                        (uintptr_t)__builtin_dwarf_cfa(), which.name)

#define END(succeeded, after)                                                                      \
    if (timer)                                                                                     \
        recording_end(timer);                                                                      \
    if ((succeeded) && recording_is_possible)                                                      \
    (after)

#define NEXT(symbol) ((__typeof__(symbol) *)redirect_##symbol.next)

#define IN_C(symbol, binding, Name, count, find, after)                                            \
    static struct redirect redirect_##symbol;                                                      \
    static int symbol(PARAMETERS_##count) {                                                        \
        struct call call = {binding, .arguments = (word[]){ARGUMENTS_##count}};                    \
        BEGIN(Name, find);                                                                         \
        int error = NEXT(symbol)(ARGUMENTS_##count);                                               \
        END(!error, after);                                                                        \
        return error;                                                                              \
    }

// mpi_f08 lets the program leave ierror out, but we need to know whether the call succeeded.
#define IN_FORTRAN(symbol, binding, Name, ierror, count, find, after)                              \
    static struct redirect redirect_##symbol;                                                      \
    static void symbol(PARAMETERS_##count) {                                                       \
        int64_t spare = 0;                                                                         \
        a##ierror = a##ierror ?: (word)&spare;                                                     \
        struct call call = {binding, library_takes_wide_integers(NEXT(symbol)),                    \
                            .arguments = (word[]){ARGUMENTS_##count}};                             \
        BEGIN(Name, find);                                                                         \
        NEXT(symbol)(ARGUMENTS_##count);                                                           \
        END(!int_at(call, ierror), after);                                                         \
    }

#define ROW(Name, name, count, fortran_count, find, after)                                         \
    IN_C(MPI_##Name, BINDING_C, Name, count, find, after)                                          \
    IN_FORTRAN(mpi_##name##_, BINDING_FORTRAN, Name, count, fortran_count, find, after)            \
    IN_FORTRAN(mpi_##name##_f08_, BINDING_FORTRAN, Name, count, fortran_count, find, after)        \
    IN_FORTRAN(mpi_##name##_f08ts_, BINDING_FORTRAN_TS, Name, count, fortran_count, find, after)

#define MOVED(position) (timer ? recording_add(timer, buffer(call, position)) : (void)0)
#define ON_FILE(Name, name, count) ROW(Name, name, count, AFTER_##count, first_file(call), (void)0)
#define TRANSFER(Name, name, count, position)                                                      \
    ROW(Name, name, count, AFTER_##count, first_file(call), MOVED(position))                       \
    IN_C(MPI_##Name##_c, BINDING_C_LARGE, Name, count, first_file(call), MOVED(position))

#include "adapters/mpi/file_functions.h"

#undef IN_C
#undef IN_FORTRAN
#define IN_C(symbol, ...) redirect_list(list, &redirect_##symbol, #symbol, symbol);
#define IN_FORTRAN IN_C

void list_file_wrappers(struct redirect **list) {
#include "adapters/mpi/file_functions.h" // NOLINT(readability-duplicate-include)
}
