#include "runtime/fatal_signals.h"

#include "runtime/kernel.h"
#include "runtime/process.h"
#include "runtime/real.h"

static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP, SIGABRT,
                            SIGBUS,  SIGFPE,  SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE,
                            SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ, SIGSYS};

static signal_bits guarded;

static void save_and_die(int number) {
    process_finish(ARENA_SIGNALED, number);
    REAL(sigaction)(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    // It arrives as this handler returns, so a core dump shows the original place.
    syscall(SYS_tgkill, getpid(), kernel_tid(), number);
}

bool fatal_signals_is_guard(sighandler_t handler) {
    return handler == save_and_die;
}

void fatal_signals_guard(int number) {
    struct sigaction action;
    if (!(guarded & SIGNAL_BIT(number)) || REAL(sigaction)(number, NULL, &action) != 0 ||
        action.sa_handler != SIG_DFL)
        return;
    action = (struct sigaction){.sa_handler = save_and_die, .sa_flags = SA_ONSTACK};
    sigfillset(&action.sa_mask);
    REAL(sigaction)(number, &action, NULL);
}

void fatal_signals_start(bool has_snapshot) {
    // The first process of a container is not killed by signals left at their default.
    if (getpid() == 1)
        return;
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        if (!has_snapshot && fatal[i] != SIGPIPE)
            continue;
        guarded |= SIGNAL_BIT(fatal[i]);
        fatal_signals_guard(fatal[i]);
    }
}
