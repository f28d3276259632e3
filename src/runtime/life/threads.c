#include "runtime/life/threads.h"

#include "runtime/core/arena.h"
#include "runtime/core/lock.h"
#include "runtime/core/process.h"
#include "runtime/life/origins.h"
#include "runtime/life/sources.h"
#include "runtime/life/timers.h"
#include "runtime/signals/signal_mask.h"
#include "runtime/signals/signal_stack.h"
#include "runtime/sources/cpu/sampler.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
    SIGNAL_STACK_SIZE = 256 << 10, // the program's handlers may run here too
    STACK_MARGIN = 16 << 10,       // covers our error in a stack's exact ends
    LARGEST_MAIN_STACK = 1 << 30,
    LAST_CHEAP_KEY = 31, // for a later one, glibc calls malloc in each thread
};

static struct thread *free_threads;
static pthread_key_t end_key;
static uint32_t next_order;
static arena_ref shared_record;
static pthread_mutex_t hold = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void threads_hold(void) {
    if (this_process.attached)
        pthread_mutex_lock(&hold);
}

void threads_release(void) {
    if (this_process.attached)
        pthread_mutex_unlock(&hold);
}

// One mapping: a guard page, the signal stack, then the state.
static struct thread *allocate(void) {
    size_t guard = (size_t)getpagesize();
    char *memory = kernel_allocate(guard + SIGNAL_STACK_SIZE + sizeof(struct thread));
    if (!memory)
        return NULL;
    syscall(SYS_mprotect, memory, guard, PROT_NONE);
    struct thread *thread = (struct thread *)(memory + guard + SIGNAL_STACK_SIZE);
    thread->signal_stack = (stack_t){.ss_sp = memory + guard, .ss_size = SIGNAL_STACK_SIZE};
    thread->next = all_threads;
    __atomic_store_n(&all_threads, thread, __ATOMIC_RELEASE); // a fork may copy the list any time
    return thread;
}

static struct thread *take(void) {
    struct thread *thread = free_threads;
    if (!thread)
        return allocate();
    free_threads = thread->next_free;
    return thread;
}

static void give_back(struct thread *thread) {
    thread->running = thread->found = false;
    thread->resident = false;
    thread->next_free = free_threads;
    free_threads = thread;
}

struct thread *thread_prepare(const struct thread_launch *launch) {
    signal_bits mask = lock_enter();
    struct thread *thread = take();
    if (thread) {
        thread->launch = *launch;
        thread->order = next_order++;
        thread->created_ns = kernel_clock(CLOCK_MONOTONIC);
    } else {
        LIVE_ADD(arena->threads_started, 1);
        LIVE_ADD(arena->threads_missed, 1);
    }
    lock_leave(mask);
    return thread;
}

void thread_discard(struct thread *thread) {
    signal_bits mask = lock_enter();
    give_back(thread);
    lock_leave(mask);
}

static arena_ref add_record(pid_t tid, uint32_t order) {
    struct arena_thread *record = arena_reserve(ARENA_THREAD, sizeof *record);
    if (!record)
        return 0;
    record->tid = tid;
    record->order = order;
    record->count = 1;
    return arena_publish(&record->record);
}

static arena_ref record_for(const struct thread *thread) {
    if (thread->order < ARENA_MAX_THREADS)
        return add_record(thread->tid, thread->order);
    if (!shared_record)
        return shared_record = add_record(0, ARENA_MAX_THREADS);
    struct arena_thread *record = arena_at(shared_record);
    LIVE_ADD(record->count, 1);
    return shared_record;
}

// Needs every signal blocked.
static void give_record(struct thread *thread) {
    thread->owed_signal = false;
    thread->previous.depth = 0;
    lock_acquire();
    LIVE_ADD(arena->threads_started, 1);
    thread->record = record_for(thread);
    thread_update_name(thread);
    lock_release();
}

static void enrol(struct thread *thread, uint64_t entered_ns) {
    thread->tid = kernel_tid();
    if (thread != this_thread) { // these two survive a fork
        thread->handle = pthread_self();
        pthread_setspecific(end_key, thread);
    }
    signal_bits mask = kernel_mask(SIG_BLOCK, ~(signal_bits)0);
    this_thread = thread;
    thread->resident = true;
    give_record(thread);
    origin_store(thread);
    sources_begin_thread(thread, entered_ns);
    kernel_mask(SIG_SETMASK, mask);
}

static void end_thread(void *state) {
    struct thread *thread = state;
    if (!this_process.attached && !process_is_recorded())
        return;
    threads_hold();
    timers_end_thread();
    bool is_recorded = !this_process.attached || thread->running;
    signal_bits mask = kernel_mask(SIG_BLOCK, ~(signal_bits)0);
    if (is_recorded)
        sources_end_thread(thread);
    // A last tick may be pending. Let it in while we can still tell it from the program's signals.
    kernel_mask(SIG_SETMASK, mask);
    mask = lock_enter();
    signal_stack_remove(thread);
    if (is_recorded)
        thread_update_name(thread);
    give_back(thread);
    this_thread = NULL;
    lock_leave(mask);
    threads_release();
}

// pthread_getattr_np would be exact, but it allocates and reads /proc.
static struct unwind_bounds bounds_below(uintptr_t top, size_t size) {
    if (size <= STACK_MARGIN || size > top)
        return (struct unwind_bounds){0};
    return (struct unwind_bounds){.low = top - size + STACK_MARGIN, .high = top};
}

static struct unwind_bounds main_bounds(void) {
    struct rlimit limit;
    if (kernel_tid() != kernel_pid() || getrlimit(RLIMIT_STACK, &limit) != 0)
        return (struct unwind_bounds){0};
    // The kernel puts the program's name at the very top.
    return bounds_below(getauxval(AT_EXECFN),
                        limit.rlim_cur < LARGEST_MAIN_STACK ? limit.rlim_cur : LARGEST_MAIN_STACK);
}

void thread_begin(struct thread *thread) {
    int saved_errno = errno;
    uint64_t entered_ns = sampler_clock();
    // glibc puts a thread's descriptor at the top of its stack.
    thread->bounds = bounds_below((uintptr_t)pthread_self(), thread->launch.stack_size);
    signal_stack_install(thread);
    // Its ticks would stay pending, for the program to find.
    thread->launch.shuns_signals |=
        this_process.attached && (kernel_mask(SIG_BLOCK, 0) & SIGNAL_BIT(SAMPLE_SIGNAL));
    signal_mask_adopt(thread->launch.wish);
    enrol(thread, entered_ns);
    if (thread->launch.begun) {
        *thread->launch.begun = true;
        syscall(SYS_futex, thread->launch.begun, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
    }
    errno = saved_errno;
}

void thread_await(_Atomic uint32_t *begun) {
    int saved_errno = errno;
    while (!*begun)
        syscall(SYS_futex, begun, FUTEX_WAIT_PRIVATE, 0, NULL, NULL, 0);
    errno = saved_errno;
}

static bool start_first_thread(void) {
    struct thread *thread = thread_prepare(&(struct thread_launch){0});
    if (!thread)
        return false;
    thread->bounds = main_bounds();
    signal_stack_install(thread);
    enrol(thread, 0);
    return true;
}

// Each copy of libc that dlmopen loads gives out keys from 0, for the same places in every thread.
// A library there would find our state under its first key, so we take a late one.
static bool take_end_key(struct key_calls libc, pthread_key_t *key) {
    pthread_key_t early[LAST_CHEAP_KEY];
    size_t count = 0;
    bool taken;
    while ((taken = libc.create(key, end_thread) == 0) && *key < LAST_CHEAP_KEY)
        early[count++] = *key;
    while (count)
        libc.discard(early[--count]);
    return taken;
}

bool threads_start(void) {
    return take_end_key((struct key_calls){pthread_key_create, pthread_key_delete}, &end_key) &&
           start_first_thread();
}

bool threads_notice_ends_in(struct key_calls libc) {
    pthread_key_t key;
    if (!take_end_key(libc, &key))
        return false;
    if (key != end_key)
        libc.discard(key);
    return key == end_key;
}

static void forget_other_threads(void) {
    free_threads = NULL;
    for (struct thread *thread = all_threads; thread; thread = thread->next)
        if (thread != this_thread)
            give_back(thread);
}

bool threads_restart_after_fork(void) {
    next_order = 0;
    shared_record = 0;
    forget_other_threads();
    if (!this_thread)
        return start_first_thread();
    this_thread->running = false;
    this_thread->launch.origin = (struct thread_origin){0};
    this_thread->order = next_order++;
    enrol(this_thread, 0);
    return true;
}

static struct thread *state_of(pid_t tid) {
    struct thread *thread = __atomic_load_n(&all_threads, __ATOMIC_ACQUIRE);
    while (thread && !((thread->found || thread->resident) && thread->tid == tid))
        thread = thread->next;
    return thread;
}

struct thread *thread_find_own(void) {
    struct thread *thread = this_thread || !this_process.attached ? NULL : state_of(kernel_tid());
    if (!thread)
        return this_thread;
    thread->handle = pthread_self();
    thread->bounds = main_bounds();
    thread->resident = true;
    if (end_key <= LAST_CHEAP_KEY) // else threads_dismiss finds that it has ended
        pthread_setspecific(end_key, thread);
    return this_thread = thread;
}

bool thread_adopt_caller(void) {
    struct thread *stranger = thread_find_own() ? NULL : thread_prepare(&(struct thread_launch){0});
    if (stranger)
        thread_begin(stranger);
    return this_thread;
}

bool threads_start_late(void) {
    static bool has_key;
    has_key = has_key ||
              take_end_key((struct key_calls){pthread_key_create, pthread_key_delete}, &end_key);
    next_order = 0;
    shared_record = 0;
    return has_key;
}

// The kernel knows of a list in each thread's descriptor, which is at the same place in all.
static pthread_t handle_of(pid_t tid) {
    uintptr_t own = 0, theirs = 0;
    size_t size;
    syscall(SYS_get_robust_list, 0, &own, &size);
    syscall(SYS_get_robust_list, tid, &theirs, &size);
    return own && theirs ? theirs - (own - pthread_self()) : 0;
}

struct thread *thread_enrol_found(pid_t tid, bool shuns_signals) {
    lock_acquire();
    struct thread *thread = state_of(tid) ?: take();
    lock_release();
    if (!thread)
        return NULL;
    thread->launch = (struct thread_launch){.shuns_signals = shuns_signals};
    thread->order = next_order++;
    thread->created_ns = kernel_clock(CLOCK_MONOTONIC);
    thread->tid = tid;
    if (!thread->resident)
        thread->handle = handle_of(tid);
    LIVE_SET(thread->found, true);
    give_record(thread);
    sources_begin_thread(thread, 0);
    return thread;
}

void threads_dismiss(void) {
    signal_bits mask = lock_enter();
    for (struct thread *thread = all_threads; thread; thread = thread->next) {
        thread->running = false;
        bool is_taken = thread->found || thread->resident;
        if (is_taken && !(thread->resident && kernel_clock(kernel_thread_clock(thread->tid))))
            give_back(thread);
    }
    lock_leave(mask);
}

void threads_dismiss_after_fork(void) {
    hold = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    forget_other_threads();
    if (!this_thread)
        return;
    this_thread->tid = kernel_tid();
    this_thread->running = false;
}
