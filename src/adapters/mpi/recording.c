#include "adapters/mpi/recording.h"

#include "adapters/mpi/attach.h"
#include "adapters/mpi/communicators.h"
#include "adapters/mpi/peers.h"

#include <stdatomic.h>

_Atomic bool recording_is_possible, recording_has_world;
static _Atomic bool paused;

// Not when the library is loaded, because it cannot answer before its constructors have run.
static __attribute__((noinline)) bool identify_at_first_call(void) {
    static const void *_Atomic tried;
    const void *landmark = attached_library();
    if (tried != landmark) {
        tried = landmark;
        recording_is_possible = library_identify(landmark);
    }
    return recording_is_possible;
}

static __attribute__((noinline)) struct library_call *begin_any(timer_key key, uintptr_t opener,
                                                                const char *name) {
    if ((!LIKELY(recording_is_possible) && !identify_at_first_call()) || paused)
        return NULL;
    return library_call_begin(key, opener, name);
}

struct library_call *recording_begin(timer_key key, uintptr_t opener, const char *name) {
    struct library_call *call = paused ? NULL : library_call_begin_again(key, opener);
    return call ?: begin_any(key, opener, name);
}

void recording_end(struct library_call *timer) {
    library_call_end(timer);
}

// What pthread_atfork calls, which itself needs the start files that the shim does without.
int register_at_fork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                     void *library) __asm__("__register_atfork");

void recording_leave_world(void) {
    recording_has_world = false;
}

void recording_job_began(void) {
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&told))
        return;
    library_started();
    nestprof_private_mpi_began(library_rank(library.world), library_size(library.world));
    communicators_start();
    recording_has_world = register_at_fork(NULL, NULL, recording_leave_world, NULL) == 0 &&
                          peers_start(world_communicator.peers, library_allows_overlapping_calls());
}

void recording_job_ending(void) {
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&told))
        nestprof_private_mpi_ending();
}

void recording_set_level(int level) {
    if (level != 0 && level != 1)
        return;
    paused = level == 0;
    nestprof_private_mpi_paused(level == 0);
}
