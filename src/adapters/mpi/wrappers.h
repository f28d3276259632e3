// Turns the rows of functions.h into wrappers. The includer defines, for its language:
//
//   WRAP(Name, name, count, ierror, fortran_count, before, after)
//   WRAP_LARGE(Name, count, after)
//
// `before` and `after` are statements that may use `call`, and `after` may use `timer`. It includes
// functions.h twice: to define the wrappers, which are not exported, and to list them.
#ifndef NESTPROF_ADAPTERS_MPI_WRAPPERS_H
#define NESTPROF_ADAPTERS_MPI_WRAPPERS_H

#include "adapters/mpi/arity.h"
#include "adapters/mpi/attach.h"
#include "adapters/mpi/recording.h"
#include "adapters/mpi/requests.h"

#define NEXT(symbol) ((__typeof__(symbol) *)redirect_##symbol.next)
#define LIST(symbol) redirect_list(list, &redirect_##symbol, #symbol, symbol);

// A row's line in the table tells its function from the others.
#define BEGIN(Name)                                                                                \
    recording_begin(library_call_key(__LINE__, (uintptr_t)__builtin_return_address(0)),            \
                    (uintptr_t)__builtin_dwarf_cfa(), "MPI_" #Name)

INLINE void forget_request(struct call call) {
    if (pointer_at(call, 0))
        request_forget(handle_in(call, HANDLE_REQUEST, 0, 0));
}

#define ADD(rule) (timer ? recording_add(timer, rule) : (void)0)

// Even while paused, since the request may be started later.
#define REMEMBER(count, rule) request_remember(handle_in(call, HANDLE_REQUEST, (count)-1, 0), rule)

#define SPECIAL(Name, name, count, ierror, before, after)                                          \
    WRAP(Name, name, count, ierror, AFTER_##ierror, before, after)
#define WITH_TEXT(Name, name, count, fortran_count)                                                \
    WRAP(Name, name, count, count, fortran_count, (void)0, (void)0)
#define PLAIN(Name, name, count) SPECIAL(Name, name, count, count, (void)0, (void)0)
#define SENDING(Name, name, count, rule) SPECIAL(Name, name, count, count, (void)0, ADD(rule))
#define PERSISTENT(Name, name, count, rule)                                                        \
    SPECIAL(Name, name, count, count, (void)0, REMEMBER(count, rule))
#define LARGE(Name, name, count, rule)                                                             \
    SENDING(Name, name, count, rule) WRAP_LARGE(Name, count, ADD(rule))
#define LARGE_PERSISTENT(Name, name, count, rule)                                                  \
    PERSISTENT(Name, name, count, rule) WRAP_LARGE(Name, count, REMEMBER(count, rule))

#endif
