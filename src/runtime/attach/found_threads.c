#include "runtime/attach/found_threads.h"

#include "runtime/life/quiet_threads.h"
#include "runtime/life/sources.h"
#include "runtime/life/threads.h"
#include "runtime/signals/signal_action.h"
#include "runtime/signals/signal_stack.h"
#include "runtime/sources/cpu/sampler.h"

#include <dirent.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    ROOM_FOR_SAMPLE = 24 << 10 // on an alternate stack of the program's
};

static _Atomic bool sampling;
static _Atomic unsigned ticks_in_hand;

// A thread without an alternate stack gets ours, as the handler returns. One that has its own keeps
// it, since we could not give it back.
static bool has_room(const struct thread *thread, ucontext_t *context) {
    if (context->uc_stack.ss_flags & SS_DISABLE) {
        context->uc_stack = thread->signal_stack;
        return false;
    }
    uintptr_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)context->uc_stack.ss_sp;
    return left >= ROOM_FOR_SAMPLE;
}

static bool take_tick(const siginfo_t *signal, ucontext_t *context) {
    ticks_in_hand++;
    bool wanted = sampling;
    const struct thread *thread = wanted ? thread_find_own() : this_thread;
    bool is_tick = ticker_sent(thread ? &thread->ticker : NULL, signal);
    if (is_tick && wanted && thread && thread->running && has_room(thread, context))
        sampler_take_sample(context);
    ticks_in_hand--;
    return is_tick;
}

// All are listed before any is enrolled, which takes brief threads of our own.
static void enrol_others(void) {
    struct dirent **entries;
    int count = scandir("/proc/self/task", &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        pid_t tid = (pid_t)strtol(entries[i]->d_name, NULL, 10);
        if (tid && tid != kernel_tid() && kernel_clock(kernel_thread_clock(tid)))
            thread_enrol_found(tid, thread_blocks_ticks(tid));
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
}

bool found_threads_start(bool caller_blocks_ticks) {
    if (!threads_start_late() || !thread_enrol_found(kernel_tid(), caller_blocks_ticks))
        return false;
    signal_stack_install(thread_find_own());
    signal_action_divert_ticks(take_tick);
    signal_action_install();
    sampling = true;
    enrol_others();
    return true;
}

void found_threads_stop(void) {
    sources_stop();
    sampling = false;
    while (ticks_in_hand)
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = MILLISECOND / 20}, NULL);
    signal_action_remove();
    if (this_thread)
        signal_stack_remove(this_thread);
}

void found_threads_after_fork(void) {
    sampling = false;
    ticks_in_hand = 0;
    signal_action_remove();
    if (this_thread)
        signal_stack_remove(this_thread);
    threads_dismiss_after_fork();
}
