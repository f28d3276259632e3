// Stands in front of thread creation, so that every thread is sampled from its start.
#include "runtime/interpose/threads.h"

#include "cpu.h"
#include "runtime/core/arena.h"
#include "runtime/core/real.h"
#include "runtime/life/origins.h"
#include "runtime/life/process.h"
#include "runtime/life/threads.h"
#include "runtime/python/thread_names.h"
#include "runtime/signals/signal_mask.h"
#include "runtime/timers/anchor.h"

#include <errno.h>

// Both starters end in a tail call, and so leave no frame of ours in the thread's stacks.
static void *start_posix_thread(void *state) {
    struct thread *thread = state;
    thread_begin(thread);
    return thread->launch.posix_routine(thread->launch.argument);
}

static int start_c11_thread(void *state) {
    struct thread *thread = state;
    thread_begin(thread);
    return thread->launch.c11_routine(thread->launch.argument);
}

static size_t stack_size_of(const pthread_attr_t *attributes) {
    size_t size = 0;
    if (attributes) {
        pthread_attr_getstacksize(attributes, &size);
        return size;
    }
    pthread_attr_t defaults;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(&defaults, &size);
    pthread_attr_destroy(&defaults);
    return size;
}

// A thread's rseq area lies in its stack. If that has a protection key, the kernel cannot write to
// the area on the way into a handler, and kills the process.
static bool stack_may_have_key(const pthread_attr_t *attributes) {
    void *base;
    size_t size;
    return attributes && pthread_attr_getstack(attributes, &base, &size) == 0 && base &&
           (uintptr_t)base + size != 0 && cpu_has_open_key();
}

// Starting perf_event takes a brief thread, or failing that one of the program's descriptors. The
// creator waits that out, so that many new threads never need twice their number.
// A recording from inside must not end between the two.
static bool must_await(void) {
    return this_process.attached || arena->clock == ARENA_CLOCK_PERF;
}

// NULL when the thread is to run unrecorded. Else `conclude` must follow.
static struct thread *prepare(struct thread_launch launch, const pthread_attr_t *attributes) {
    process_start();
    threads_hold();
    if (!process_is_recorded()) {
        threads_release();
        return NULL;
    }
    int saved_errno = errno;
    thread_find_own();
    launch.stack_size = stack_size_of(attributes);
    launch.shuns_signals = stack_may_have_key(attributes);
    launch.origin = origin_here();
    launch.python_thread = python_starting_thread();
    launch.wish = signal_mask_wish();
    if (!must_await()) {
        *launch.begun = true;
        launch.begun = NULL;
    }
    struct thread *thread = thread_prepare(&launch);
    if (thread)
        origin_walk(thread);
    else
        threads_release();
    errno = saved_errno;
    return thread;
}

static void conclude(struct thread *thread, bool started, _Atomic uint32_t *begun) {
    if (started)
        thread_await(begun);
    else
        thread_discard(thread);
    threads_release();
}

int threads_create_posix(__typeof__(&pthread_create) real, pthread_t *handle,
                         const pthread_attr_t *attributes, void *(*routine)(void *),
                         void *argument) {
    _Atomic uint32_t begun = false;
    struct thread *thread = prepare(
        (struct thread_launch){.posix_routine = routine, .argument = argument, .begun = &begun},
        attributes);
    if (!thread)
        return real(handle, attributes, routine, argument);
    int error = real(handle, attributes, start_posix_thread, thread);
    conclude(thread, !error, &begun);
    return error;
}

int threads_create_c11(__typeof__(&thrd_create) real, thrd_t *handle, thrd_start_t routine,
                       void *argument) {
    _Atomic uint32_t begun = false;
    struct thread *thread = prepare(
        (struct thread_launch){.c11_routine = routine, .argument = argument, .begun = &begun},
        NULL);
    if (!thread)
        return real(handle, routine, argument);
    int result = real(handle, start_c11_thread, thread);
    conclude(thread, result == thrd_success, &begun);
    return result;
}

EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument) {
    return threads_create_posix(REAL(pthread_create), handle, attributes, routine, argument);
}

EXPORT int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument) {
    return threads_create_c11(REAL(thrd_create), handle, routine, argument);
}
