#include "runtime/signals/signal_action.h"

#include "runtime/core/lock.h"
#include "runtime/core/process.h"
#include "runtime/core/real.h"
#include "runtime/core/settings.h"
#include "runtime/signals/signal_mask.h"
#include "runtime/signals/signal_send.h"
#include "runtime/signals/signal_stack.h"
#include "runtime/sources/cpu/sampler.h"
#include "runtime/sources/events/events.h"
#include "signal_frame.h"

#include <errno.h>
#include <string.h>

// Present in a Go program.
extern void _cgo_topofstack(void) __attribute__((weak, visibility("default")));

static bool installed;
static struct sigaction programs_action;
static sighandler_t go_handler;

static bool is_handler(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static struct sigaction take_programs_action(void) {
    // An unrecorded child may have been copied while another thread held the lock.
    if (!process_is_recorded())
        return programs_action;
    lock_acquire();
    struct sigaction action = programs_action;
    if (is_handler(&action) && (action.sa_flags & SA_RESETHAND))
        programs_action.sa_handler = SIG_DFL;
    lock_release();
    return action;
}

static void run_programs_handler(siginfo_t *signal, ucontext_t *context, bool may_move) {
    struct sigaction action = take_programs_action();
    if (!is_handler(&action))
        return;
    signal_bits mask = signal_bits_of(&context->uc_sigmask) | signal_bits_of(&action.sa_mask);
    kernel_mask(SIG_SETMASK,
                action.sa_flags & SA_NODEFER ? mask : mask | SIGNAL_BIT(SAMPLE_SIGNAL));
    if (may_move)
        signal_stack_enter(action.sa_sigaction, action.sa_flags & SA_ONSTACK, SAMPLE_SIGNAL, signal,
                           context);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(SAMPLE_SIGNAL, signal, context);
    else
        action.sa_handler(SAMPLE_SIGNAL);
}

static bool take_own_tick(const siginfo_t *signal, ucontext_t *context) {
    const struct ticker *ticker = this_thread ? &this_thread->ticker : NULL;
    if (!ticker_sent(ticker, signal))
        return false;
    sampler_disown(events_take_samples(context));
    if (!ticker_sent_overflow(ticker, signal))
        sampler_take_sample(context);
    events_disown_samples();
    return true;
}

static tick_taker *take_tick = take_own_tick;

void signal_action_divert_ticks(tick_taker *take) {
    take_tick = take;
}

static void handle(int number, siginfo_t *signal, void *context) {
    (void)number;
    frame_allow_unaligned(context);
    uint32_t rights = frame_exchange_keys(context, 0); // before errno, which lies in the stack
    int saved_errno = errno;
    bool for_program;
    if (take_tick(signal, context)) {
        signal_mask_note_tick(context);
        signal_send_if_owed();
        // The kernel drops a signal sent while a tick is pending. Go would wait for it for ever,
        // but is made to put up with extra ones.
        for_program = go_handler && go_handler == programs_action.sa_handler;
    } else {
        signal_send_settle();
        for_program = !signal_mask_defer(signal, context);
    }
    errno = saved_errno;
    frame_exchange_keys(context, rights);
    if (for_program)
        run_programs_handler(signal, context, FRAME_FROM_KERNEL(context) != NULL);
}

// A Go library may be loaded at any time, and its build id, which marks it, may have been left out.
static void notice_go(const struct sigaction *action) {
    const int flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    bool like_go = (action->sa_flags & flags) == flags && sigismember(&action->sa_mask, SIGSEGV);
    // Go asks the kernel where its handlers will run, and checks that they do.
    if (like_go)
        signal_stack_stop_moving();
    int saved_errno = errno;
    if (like_go && (_cgo_topofstack || unwind_is_go((uintptr_t)action->sa_sigaction)))
        go_handler = action->sa_handler;
    errno = saved_errno;
}

static void install_handler(struct sigaction *before) {
    notice_go(&programs_action);
    // The program's handler may be meant to interrupt calls. Only wall ticks would do so too.
    bool interrupts = is_handler(&programs_action) && !(programs_action.sa_flags & SA_RESTART) &&
                      !settings.wall_clock;
    struct sigaction ours = {.sa_sigaction = handle,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | (interrupts ? 0 : SA_RESTART)};
    // sigfillset would leave out the signal that cancels a thread.
    memset(&ours.sa_mask, 0xff, sizeof ours.sa_mask);
    REAL(sigaction)(SAMPLE_SIGNAL, &ours, before);
}

void signal_action_install(void) {
    install_handler(&programs_action);
    if (is_handler(&programs_action))
        install_handler(NULL);
    installed = true;
}

void signal_action_remove(void) {
    if (!installed)
        return;
    // This discards the ticks that are pending, on every thread.
    struct sigaction found;
    REAL(sigaction)(SAMPLE_SIGNAL, &(struct sigaction){.sa_handler = SIG_IGN}, &found);
    // The program may have set another where we could not see it.
    REAL(sigaction)(SAMPLE_SIGNAL, found.sa_sigaction == handle ? &programs_action : &found, NULL);
    installed = false;
}

bool signal_action_is_installed(void) {
    return installed;
}

bool signal_action_is_ours(void) {
    return installed && !this_process.attached && process_is_recorded();
}

bool signal_action_is_handled(void) {
    return signal_action_is_ours() && is_handler(&programs_action);
}

void signal_action_exchange(const struct sigaction *action, struct sigaction *before) {
    struct sigaction wanted = action ? *action : (struct sigaction){0};
    signal_bits mask = lock_enter();
    struct sigaction previous = programs_action;
    if (action) {
        programs_action = wanted;
        install_handler(NULL);
    }
    lock_leave(mask);
    if (before)
        *before = previous;
}

void signal_action_before_exec(void) {
    if (installed && programs_action.sa_handler == SIG_IGN)
        REAL(sigaction)(SAMPLE_SIGNAL, &programs_action, NULL);
}

void signal_action_after_failed_exec(void) {
    if (signal_action_is_ours() && programs_action.sa_handler == SIG_IGN)
        install_handler(NULL);
}
