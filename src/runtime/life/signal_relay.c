#include "runtime/life/signal_relay.h"

#include "runtime/core/real.h"
#include "runtime/core/settings.h"
#include "runtime/life/fatal_signals.h"
#include "runtime/signals/signal_action.h"
#include "runtime/signals/signal_stack.h"
#include "signal_frame.h"

static signal_handler *_Atomic handlers[NSIG];

// The frame is found with or without SA_SIGINFO, so the program's flags stay as given.
static void relay(int number, siginfo_t *signal, void *context) {
    signal_handler *handler = handlers[number];
    fatal_signals_before_handler(number);
    void *from_kernel = FRAME_FROM_KERNEL(context);
    if (from_kernel && settings.sample)
        signal_stack_enter(handler, true, number, signal, from_kernel);
    handler(number, signal, context);
}

static bool needs_relay(const struct sigaction *action) {
    return (action->sa_flags & SA_ONSTACK) && action->sa_handler != SIG_DFL &&
           action->sa_handler != SIG_IGN && action->sa_sigaction != relay &&
           signal_action_is_ours();
}

int signal_relay_exchange(int number, const struct sigaction *action, struct sigaction *before) {
    if (number <= 0 || number >= NSIG)
        return REAL(sigaction)(number, action, before);
    signal_handler *previous = handlers[number];
    struct sigaction relayed;
    if (action && needs_relay(action)) {
        handlers[number] = action->sa_sigaction;
        relayed = *action;
        relayed.sa_sigaction = relay;
        action = &relayed;
    }
    int result = REAL(sigaction)(number, action, before);
    if (result == 0 && before && before->sa_sigaction == relay)
        before->sa_sigaction = previous;
    return result;
}

void signal_relay_insert(int number, const struct sigaction *action) {
    if (action->sa_sigaction == relay)
        return;
    handlers[number] = action->sa_sigaction;
    struct sigaction relayed = *action;
    relayed.sa_sigaction = relay;
    REAL(sigaction)(number, &relayed, NULL);
}

sighandler_t signal_relay_reveal(int number, sighandler_t handler) {
    struct sigaction action = {.sa_handler = handler};
    if (action.sa_sigaction == relay)
        action.sa_sigaction = handlers[number];
    return action.sa_handler;
}
