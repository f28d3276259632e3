#include "runtime/signals/signal_mask.h"

#include "runtime/core/process.h"
#include "runtime/core/real.h"
#include "runtime/core/settings.h"
#include "runtime/signals/signal_action.h"
#include "runtime/sources/cpu/sampler.h"
#include "signal_frame.h"

#include <errno.h>

#define SAMPLE_BIT SIGNAL_BIT(SAMPLE_SIGNAL)
// The kernel and glibc drop these from any mask.
#define UNBLOCKABLE (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP) | LIBC_SIGNALS)

static _Thread_local struct signal_wish wish;
static _Thread_local volatile bool deferred; // so the signal is really blocked
static _Thread_local volatile enum {
    NO_WAIT,
    OPEN_WAIT,
    WAIT_ENDED_BY_TICK
} wait_state;

static bool wish_holds(signal_bits mask) {
    return wish.blocked && (wish.companions & ~mask) == 0;
}

static struct signal_wish wish_to_block(signal_bits mask) {
    return (struct signal_wish){.blocked = true, .companions = mask & ~(SAMPLE_BIT | UNBLOCKABLE)};
}

struct signal_wish signal_mask_wish(void) {
    return wish;
}

void signal_mask_adopt(struct signal_wish inherited) {
    if (!signal_action_is_ours())
        return;
    signal_bits mask = kernel_mask(SIG_BLOCK, 0);
    wish = mask & SAMPLE_BIT ? wish_to_block(mask) : inherited;
    if (mask & SAMPLE_BIT)
        kernel_mask(SIG_UNBLOCK, SAMPLE_BIT);
}

static signal_bits apply(int how, signal_bits mask, signal_bits bits) {
    return how == SIG_BLOCK ? mask | bits : how == SIG_UNBLOCK ? mask & ~bits : bits;
}

// The wish changes before the mask does, since a pending signal arrives as soon as it can.
static void change(int how, signal_bits bits, signal_bits real, signal_bits seen) {
    signal_bits wanted = apply(how, seen, bits) & ~UNBLOCKABLE;
    // A real block that is not ours is that of a running handler, and ends with it.
    bool ours = wish_holds(real);
    bool handler_blocks = (real & wanted & SAMPLE_BIT) && !ours;
    if (!(wanted & SAMPLE_BIT))
        wish.blocked = false;
    else if (ours)
        wish.companions &= wanted;
    else if (!handler_blocks)
        wish = wish_to_block(wanted);
    wait_state = NO_WAIT; // a handler may have jumped out of one
    if (!handler_blocks) {
        deferred = false;
        sampler_continue_thread();
    }
    kernel_mask(SIG_SETMASK, handler_blocks ? wanted : wanted & ~SAMPLE_BIT);
}

int signal_mask_change(int how, const sigset_t *set, sigset_t *before) {
    bool valid = how == SIG_BLOCK || how == SIG_UNBLOCK || how == SIG_SETMASK;
    if (!signal_action_is_ours() || (set && !valid))
        return REAL(pthread_sigmask)(how, set, before);
    int saved_errno = errno;
    signal_bits bits = set ? signal_bits_of(set) : 0;
    signal_bits real = kernel_mask(SIG_BLOCK, set ? ~(signal_bits)0 : 0);
    signal_bits seen = wish_holds(real) ? real | SAMPLE_BIT : real;
    if (set)
        change(how, bits, real, seen);
    errno = saved_errno;
    if (before && !kernel_can_write(before, sizeof seen))
        return EFAULT;
    if (before)
        __builtin_memcpy(before, &seen, sizeof seen);
    return 0;
}

static void send_again(const siginfo_t *signal) {
    pid_t pid = getpid();
    if (signal->si_code == SI_TKILL)
        syscall(SYS_rt_tgsigqueueinfo, pid, kernel_tid(), SAMPLE_SIGNAL, signal);
    // Given our own tid, the kernel keeps the sender's details and still signals the process.
    else if (syscall(SYS_rt_sigqueueinfo, kernel_tid(), SAMPLE_SIGNAL, signal) != 0)
        kill(pid, SAMPLE_SIGNAL);
}

// A tick that came meanwhile would take the place of the signal that is sent again.
static void discard_tick(void) {
    siginfo_t signal;
    if (syscall(SYS_rt_sigtimedwait, &(signal_bits){SAMPLE_BIT}, &signal, &(struct timespec){0},
                sizeof(signal_bits)) == SAMPLE_SIGNAL &&
        !ticker_sent(this_thread ? &this_thread->ticker : NULL, &signal))
        send_again(&signal);
}

bool signal_mask_defer(const siginfo_t *signal, ucontext_t *context) {
    signal_bits mask = signal_bits_of(&context->uc_sigmask);
    // The context has the mask from before sigsuspend or its like, which let it in on purpose.
    bool let_in = (mask & SAMPLE_BIT) || (wait_state == OPEN_WAIT && frame_ended_wait(context));
    if (!wish_holds(mask) || let_in)
        return false;
    deferred = true;
    if (process_is_recorded())
        sampler_suspend_thread();
    discard_tick();
    sigaddset(&context->uc_sigmask, SAMPLE_SIGNAL);
    send_again(signal);
    return true;
}

void signal_mask_reopen(void) {
    if (!signal_action_is_ours() || !wish.blocked)
        return;
    int saved_errno = errno;
    deferred = false;
    sampler_continue_thread();
    kernel_mask(SIG_UNBLOCK, SAMPLE_BIT);
    errno = saved_errno;
}

void signal_mask_begin_wait(const sigset_t *mask) {
    bool readable =
        mask && signal_action_is_installed() && kernel_can_read(mask, sizeof(signal_bits));
    wait_state = readable && !(signal_bits_of(mask) & SAMPLE_BIT) ? OPEN_WAIT : NO_WAIT;
}

void signal_mask_note_tick(const ucontext_t *context) {
    // A CPU clock stands still in a wait, so this tick was pending and the wait has taken no time.
    if (wait_state == OPEN_WAIT && !settings.wall_clock && frame_ended_wait(context) &&
        (signal_bits_of(&context->uc_sigmask) & SAMPLE_BIT)) {
        wait_state = WAIT_ENDED_BY_TICK;
    }
}

bool signal_mask_end_wait(void) {
    bool again = wait_state == WAIT_ENDED_BY_TICK, was_open = wait_state != NO_WAIT;
    wait_state = NO_WAIT;
    if (deferred && was_open && !again)
        signal_mask_reopen();
    return again;
}

bool signal_mask_enforce(void) {
    if (!wish.blocked || !wish_holds(kernel_mask(SIG_BLOCK, 0)))
        return false;
    kernel_mask(SIG_BLOCK, SAMPLE_BIT);
    return true;
}
