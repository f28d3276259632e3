// Stands in front of the calls by which a program restricts itself. If it forbids what the runtime
// needs, the recording ends first: afterwards, even ending it could kill the program.
#include "runtime/core/kernel.h"
#include "runtime/core/real.h"
#include "runtime/core/seccomp_filter.h"
#include "runtime/life/process.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#ifndef PR_SET_SYSCALL_USER_DISPATCH
#define PR_SET_SYSCALL_USER_DISPATCH 59 // since Linux 5.11
#endif

// Libraries pass no filter, to learn from the error what the kernel supports.
static void before_filter(const struct sock_fprog *filter) {
    if (!process_is_recorded() || !kernel_can_read(filter, sizeof *filter) || !filter->len ||
        !kernel_can_read(filter->filter, filter->len * sizeof *filter->filter))
        return;
    if (!seccomp_filter_spares_us(filter))
        process_withdraw();
    kernel_note_filter();
}

static __attribute__((noinline)) void before_prctl(int option, long mode, long filter) {
    int saved_errno = errno;
    if (option == PR_SET_SECCOMP && mode == SECCOMP_MODE_FILTER)
        before_filter((const struct sock_fprog *)filter);
    else if ((option == PR_SET_SECCOMP && mode == SECCOMP_MODE_STRICT) ||
             (option == PR_SET_TSC && (int)mode == PR_TSC_SIGSEGV) ||
             (option == PR_SET_SYSCALL_USER_DISPATCH && mode != 0))
        process_withdraw();
    errno = saved_errno;
}

static __attribute__((noinline)) void before_seccomp(unsigned operation, unsigned flags,
                                                     long filter) {
    if (operation == SECCOMP_SET_MODE_FILTER)
        before_prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter);
    else if (operation == SECCOMP_SET_MODE_STRICT && !flags && !filter)
        before_prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT, 0);
}

// libc declares these two with an ellipsis, and reads every argument that they can have. With the
// arguments spelled out, ours can end in a jump.
// An allocator may call either as it starts, when a look-up could come back to it for memory.
EXPORT long programs_syscall(long number, long a, long b, long c, long d, long e,
                             long f) __asm__("syscall");
EXPORT int programs_prctl(int option, long a, long b, long c, long d) __asm__("prctl");

long programs_syscall(long number, long a, long b, long c, long d, long e, long f) {
    if (number == SYS_prctl)
        before_prctl((int)a, b, c);
    else if (number == SYS_seccomp)
        before_seccomp((unsigned)a, (unsigned)b, c);
    return (real_is_resolved(REAL_syscall) ? REAL(syscall) : syscall)(number, a, b, c, d, e, f);
}

int programs_prctl(int option, long a, long b, long c, long d) {
    before_prctl(option, a, b);
    if (real_is_resolved(REAL_prctl))
        return REAL(prctl)(option, a, b, c, d);
    return (int)syscall(SYS_prctl, option, a, b, c, d);
}
