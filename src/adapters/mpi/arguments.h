// Reads the arguments of a call, whichever binding it came through. Positions count from 0 and
// are the same in C and Fortran.
#ifndef NESTPROF_ADAPTERS_MPI_ARGUMENTS_H
#define NESTPROF_ADAPTERS_MPI_ARGUMENTS_H

#include "adapters/mpi/library.h"

enum binding {
    BINDING_C,
    BINDING_C_LARGE,    // counts are MPI_Count
    BINDING_FORTRAN,    // everything comes by reference
    BINDING_FORTRAN_TS, // and buffers come as descriptors, which start with the address
};

struct call {
    enum binding binding;
    bool wide_integers; // Fortran's default integer has 8 bytes
    uint16_t frees;     // communicators_freed, before a call that names one
    const word *arguments;
};

// Inlined, so that each wrapper keeps only the branch of its own binding.
#define INLINE static inline __attribute__((always_inline))

INLINE bool is_fortran(struct call call) {
    return call.binding >= BINDING_FORTRAN;
}

INLINE const void *pointer_at(struct call call, int position) {
    return (const void *)call.arguments[position]; // NOLINT(performance-no-int-to-ptr)
}

INLINE int64_t integer_in(struct call call, int position, int index) {
    const void *array = pointer_at(call, position);
    return call.wide_integers ? ((const int64_t *)array)[index] : ((const int *)array)[index];
}

// Also right for a wide integer that fits, because the low half comes first.
INLINE int int_at(struct call call, int position) {
    return is_fortran(call) ? *(const int *)pointer_at(call, position)
                            : (int)call.arguments[position];
}

INLINE int64_t count_at(struct call call, int position) {
    if (is_fortran(call))
        return integer_in(call, position, 0);
    return call.binding == BINDING_C_LARGE ? (int64_t)call.arguments[position]
                                           : int_at(call, position);
}

INLINE int64_t count_in(struct call call, int position, int index) {
    return call.binding == BINDING_C_LARGE ? ((const int64_t *)pointer_at(call, position))[index]
                                           : integer_in(call, position, index);
}

INLINE word handle_at(struct call call, enum handle_kind kind, int position) {
    if (is_fortran(call))
        return library_handle_from_fortran(kind, int_at(call, position));
    // The upper half of an int's register holds anything.
    return library.handles_are_ints ? (uint32_t)call.arguments[position] : call.arguments[position];
}

INLINE word handle_in(struct call call, enum handle_kind kind, int position, int index) {
    const void *array = pointer_at(call, position);
    if (is_fortran(call))
        return library_handle_from_fortran(kind, (int)integer_in(call, position, index));
    return library.handles_are_ints ? ((const uint32_t *)array)[index]
                                    : ((const word *)array)[index];
}

INLINE word comm_at(struct call call, int position) {
    return handle_at(call, HANDLE_COMM, position);
}

// With no items the type may be MPI_DATATYPE_NULL, whose size it is fatal to ask.
INLINE uint64_t bytes_of(struct call call, int64_t items, int type_position) {
    if (items <= 0)
        return 0;
    return (uint64_t)items * (is_fortran(call)
                                  ? library_fortran_type_size(int_at(call, type_position))
                                  : library_type_size(handle_at(call, HANDLE_TYPE, type_position)));
}

// Of the send buffer, which always comes first.
INLINE bool is_in_place(struct call call) {
    if (call.binding == BINDING_FORTRAN_TS)
        return library_is_fortran_in_place(*(const word *)pointer_at(call, 0));
    return is_fortran(call) ? library_is_fortran_in_place(call.arguments[0])
                            : call.arguments[0] == library.in_place;
}

#endif
