// What every wrapper does around a counted call, to learn who waits for whom. `function` is a
// constant, so each wrapper keeps only its own case. The numbers are positions of arguments.
#ifndef NESTPROF_ADAPTERS_MPI_LATENESS_HOOKS_H
#define NESTPROF_ADAPTERS_MPI_LATENESS_HOOKS_H

#include "adapters/mpi/communicators.h"
#include "adapters/mpi/function_ids.h"
#include "adapters/mpi/recording.h"
#include "adapters/mpi/requests.h"
#include "runtime/timers/lateness.h"

// On the wrapper's stack.
struct lateness_call {
    uint64_t time; // the timer's, while it is open
    word request;
};

// 0 for nearly all the calls of a place that calls often; see frequent_calls.h.
INLINE uint64_t ticks_of(const struct library_call *timer, const struct lateness_call *state) {
    const struct arena_timer *stored = &timer->timer.stored;
    int64_t twice = (int64_t)(stored->time - state->time + 1 - 2 * stored->started);
    return twice > 0 && !arena_timer_is_open(stored->time) ? (uint64_t)twice / 2 : 0;
}

// As the program has it, since MPI may refuse to convert one that is not valid.
INLINE word request_at(struct call call, int position) {
    if (!pointer_at(call, position))
        return 0;
    return is_fortran(call) ? (uint32_t)int_at(call, position)
                            : handle_in(call, HANDLE_REQUEST, position, 0);
}

INLINE struct known_request *slot_of_request(struct lateness *lateness, word request) {
    return &lateness->requests[(request * UINT64_C(0x9e3779b97f4a7c15) >> 48) % KNOWN_REQUESTS];
}

INLINE void note_wait(const struct library_call *timer, uint64_t ticks, int peer) {
    if (peer >= 0 && this_tree->lateness)
        nestprof_private_waited(this_tree->lateness, &timer->timer, ticks, (uint32_t)peer);
}

INLINE void after_waiting(struct call call, const struct library_call *timer, uint64_t ticks,
                          int rank, int comm) {
    if (!LIKELY(!ticks))
        note_wait(timer, ticks, peer_at(call, rank, comm));
}

// Every such call has its peer at 3, its communicator at 5 and its request at 6.
INLINE void after_starting(struct call call) {
    struct lateness *lateness = this_tree->lateness;
    word request = request_at(call, 6);
    if (lateness)
        *slot_of_request(lateness, request) =
            (struct known_request){request, lateness->era, peer_at(call, 3, 5)};
}

INLINE void after_asking(struct call call, const struct library_call *timer, uint64_t ticks,
                         word request) {
    bool is_gone = request_at(call, 0) != request;
    struct lateness *lateness = this_tree->lateness;
    if (!(ticks || is_gone) || !lateness)
        return;
    struct known_request *known = slot_of_request(lateness, request);
    int peer = PEER_NONE;
    if (known->handle == request && known->era == lateness->era) {
        peer = known->peer;
        known->handle = is_gone ? 0 : request;
    } else if (!is_gone) {
        peer = request_peer(handle_in(call, HANDLE_REQUEST, 0, 0));
    }
    if (ticks)
        note_wait(timer, ticks, peer);
}

// Any request may be gone, and its handle may come back for another kind.
INLINE void forget_requests(void) {
    if (this_tree->lateness)
        this_tree->lateness->era++;
}

INLINE void after_meeting(struct call call, const struct library_call *timer, uint64_t ticks,
                          int comm) {
    struct lateness *lateness = this_tree->lateness;
    struct communicator *communicator = lateness ? communicator_at(call, comm) : NULL;
    if (!communicator || communicator->peers < 2 || communicator->is_inter)
        return;
    if (!LIKELY(communicator->members))
        communicator->members = communicator_members_hash(communicator);
    if (LIKELY(communicator->members))
        lateness_meet(lateness, &timer->timer, ticks, communicator->members,
                      (uint32_t)communicator->peers);
}

// Once the timer has begun. The handles have not been checked by MPI yet.
INLINE void lateness_before(enum function_id function, struct call call, struct library_call *timer,
                            struct lateness_call *state) {
    state->time = timer->timer.stored.time;
    state->request =
        function == FUNCTION_Wait || function == FUNCTION_Test ? request_at(call, 0) : 0;
}

// Once the timer has ended, if the call succeeded.
INLINE void lateness_after(enum function_id function, struct call call, struct library_call *timer,
                           struct lateness_call *state) {
    uint64_t ticks = ticks_of(timer, state);
    switch (function) {
    case FUNCTION_Send:
    case FUNCTION_Ssend:
    case FUNCTION_Recv:
        return after_waiting(call, timer, ticks, 3, 5);
    case FUNCTION_Sendrecv:
        return after_waiting(call, timer, ticks, 8, 10);
    case FUNCTION_Sendrecv_replace:
        return after_waiting(call, timer, ticks, 5, 7);
    case FUNCTION_Probe:
    case FUNCTION_Iprobe:
    case FUNCTION_Mprobe:
    case FUNCTION_Improbe:
        return after_waiting(call, timer, ticks, 0, 2);
    case FUNCTION_Bcast:
        return after_waiting(call, timer, ticks, 3, 4);
    case FUNCTION_Scatter:
        return after_waiting(call, timer, ticks, 6, 7);
    case FUNCTION_Scatterv:
        return after_waiting(call, timer, ticks, 7, 8);
    case FUNCTION_Isend:
    case FUNCTION_Issend:
    case FUNCTION_Irecv:
        return after_starting(call);
    case FUNCTION_Wait:
    case FUNCTION_Test:
        return after_asking(call, timer, ticks, state->request);
    case FUNCTION_Waitall:
    case FUNCTION_Waitany:
    case FUNCTION_Waitsome:
    case FUNCTION_Testall:
    case FUNCTION_Testany:
    case FUNCTION_Testsome:
    case FUNCTION_Request_free:
        return forget_requests();
    case FUNCTION_Barrier:
        return after_meeting(call, timer, ticks, 0);
    case FUNCTION_Allreduce:
    case FUNCTION_Reduce_scatter:
    case FUNCTION_Reduce_scatter_block:
        return after_meeting(call, timer, ticks, 5);
    case FUNCTION_Allgather:
    case FUNCTION_Alltoall:
        return after_meeting(call, timer, ticks, 6);
    case FUNCTION_Allgatherv:
        return after_meeting(call, timer, ticks, 7);
    default:
        return;
    }
}

#endif
