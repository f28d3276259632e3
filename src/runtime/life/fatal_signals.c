#include "runtime/life/fatal_signals.h"

#include "runtime/core/arena.h"
#include "runtime/core/job.h"
#include "runtime/core/kernel.h"
#include "runtime/core/real.h"
#include "runtime/life/process.h"
#include "runtime/life/signal_relay.h"

#include <errno.h>
#include <stdatomic.h>

static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT,   SIGILL,  SIGTRAP, SIGABRT, SIGBUS,
                            SIGFPE,  SIGUSR1, SIGSEGV,   SIGUSR2, SIGPIPE, SIGALRM, SIGTERM,
                            SIGXCPU, SIGXFSZ, SIGVTALRM, SIGPROF, SIGIO,   SIGPWR,  SIGSYS};

static _Atomic signal_bits guarded;

static void save_and_die(int number, siginfo_t *signal, void *context) {
    process_finish(ARENA_SIGNALED, number);
    REAL(sigaction)(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    // It arrives as this handler returns, so a core dump shows the original place and cause.
    // It must do so also where only sigsuspend or its like had let it in.
    sigdelset(&((ucontext_t *)context)->uc_sigmask, number);
    if (syscall(SYS_rt_tgsigqueueinfo, kernel_pid(), kernel_tid(), number, signal) != 0)
        syscall(SYS_tgkill, kernel_pid(), kernel_tid(), number);
}

static void save_snapshot(void) {
    if (!process_is_recorded())
        return;
    signal_bits mask = kernel_mask(SIG_BLOCK, ~(signal_bits)0);
    process_heartbeat();
    arena_save();
    kernel_mask(SIG_SETMASK, mask);
}

bool fatal_signals_is_guard(sighandler_t handler) {
    return (struct sigaction){.sa_handler = handler}.sa_sigaction == save_and_die;
}

static void replace_default(int number) {
    struct sigaction ours = {.sa_sigaction = save_and_die, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    struct sigaction replaced;
    sigfillset(&ours.sa_mask);
    // Another thread may have set a handler meanwhile.
    if (REAL(sigaction)(number, &ours, &replaced) == 0 && replaced.sa_handler != SIG_DFL)
        REAL(sigaction)(number, &replaced, NULL);
}

// The kernel restores the default for SA_RESETHAND, and abort does once a handler has returned.
static bool default_returns_unseen(int number, const struct sigaction *action) {
    return action->sa_handler != SIG_IGN && action->sa_sigaction != save_and_die &&
           ((action->sa_flags & SA_RESETHAND) || number == SIGABRT);
}

void fatal_signals_guard(int number) {
    struct sigaction found;
    if (!(guarded & SIGNAL_BIT(number)) || REAL(sigaction)(number, NULL, &found) != 0)
        return;
    if (found.sa_handler == SIG_DFL)
        replace_default(number);
    else if (default_returns_unseen(number, &found) && process_is_recorded())
        signal_relay_insert(number, &found);
}

void fatal_signals_before_handler(int number) {
    int saved_errno = errno;
    fatal_signals_guard(number);
    if (number == SIGABRT)
        save_snapshot();
    errno = saved_errno;
}

static void begin_guarding(int number) {
    // The first process of a container is not killed by signals left at their default.
    if (real_is_interposed && !this_process.attached && !(guarded & SIGNAL_BIT(number)) &&
        kernel_pid() != 1 && !job_in_launcher()) {
        guarded |= SIGNAL_BIT(number);
        fatal_signals_guard(number);
    }
}

void fatal_signals_guard_all(void) {
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        begin_guarding(fatal[i]);
}

void fatal_signals_stop(void) {
    guarded = 0;
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct sigaction found;
        if (REAL(sigaction)(fatal[i], NULL, &found) == 0 && found.sa_sigaction == save_and_die)
            REAL(sigaction)(fatal[i], &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    }
}

void fatal_signals_start(bool has_snapshot) {
    if (has_snapshot || arena->rank != ARENA_UNSET)
        fatal_signals_guard_all();
    else
        begin_guarding(SIGPIPE);
}
