// The signal calls of System V and BSD. libc builds them on its own sigaction and sigprocmask,
// where we could not see them.
#include "runtime/core/kernel.h"
#include "runtime/core/real.h"

#include <string.h>

static int change_one(int how, int number, sigset_t *before) {
    sigset_t set;
    sigemptyset(&set);
    return sigaddset(&set, number) == 0 ? sigprocmask(how, &set, before) : -1;
}

EXPORT int sighold(int number) {
    return change_one(SIG_BLOCK, number, NULL);
}

EXPORT int sigrelse(int number) {
    return change_one(SIG_UNBLOCK, number, NULL);
}

EXPORT int sigignore(int number) {
    return sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

EXPORT sighandler_t sigset(int number, sighandler_t handler) {
    bool hold = handler == SIG_HOLD;
    struct sigaction action = {.sa_handler = handler}, before;
    sigset_t mask;
    if (sigaction(number, hold ? NULL : &action, &before) != 0 ||
        change_one(hold ? SIG_BLOCK : SIG_UNBLOCK, number, &mask) != 0)
        return SIG_ERR;
    return sigismember(&mask, number) ? SIG_HOLD : before.sa_handler;
}

// These masks hold the first 32 signals.
static int change_first(int how, int bits) {
    sigset_t set, before;
    sigemptyset(&set);
    memcpy(&set, &(signal_bits){(unsigned)bits}, sizeof(signal_bits));
    sigprocmask(how, &set, &before);
    return (int)signal_bits_of(&before);
}

EXPORT int sigblock(int bits) {
    return change_first(SIG_BLOCK, bits);
}

EXPORT int sigsetmask(int bits) {
    return change_first(SIG_SETMASK, bits);
}

EXPORT int siggetmask(void) {
    return change_first(SIG_BLOCK, 0);
}
