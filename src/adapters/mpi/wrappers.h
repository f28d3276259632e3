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
#include "adapters/mpi/communicators.h"
#include "adapters/mpi/lateness_hooks.h"
#include "adapters/mpi/peers.h"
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

INLINE void note_communicator(struct call call, int position, void (*note)(word handle)) {
    if (recording_has_world && pointer_at(call, position))
        note(handle_in(call, HANDLE_COMM, position, 0));
}

#define NOTE_FREEING() note_communicator(call, 0, communicator_note_freeing)

// Every send starts with its buffer, count, type and destination.
INLINE void add_send(struct call call, struct library_call *timer, int comm) {
    if (!timer || int_at(call, 3) < 0)
        return;
    struct traffic traffic = buffer(call, 1);
    recording_add(timer, traffic);
    if (LIKELY(recording_has_world))
        peers_count(peer_at(call, 3, comm), traffic.bytes);
}

#define HOOK(hook, Name)                                                                           \
    (timer && recording_has_world ? hook(FUNCTION_##Name, call, timer, &state) : (void)0)

#define ADD(rule) (timer ? recording_add(timer, rule) : (void)0)

// Even while paused, since the request may be started later.
#define REMEMBER_WITH(count, rule, peer)                                                           \
    request_remember(handle_in(call, HANDLE_REQUEST, (count)-1, 0), rule, peer)
#define REMEMBER(count, rule) REMEMBER_WITH(count, rule, PEER_NONE)
#define REMEMBER_PEER(count, rule, rank, comm)                                                     \
    REMEMBER_WITH(count, rule, recording_has_world ? peer_at(call, rank, comm) : PEER_NONE)

#endif
