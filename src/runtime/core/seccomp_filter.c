#include "runtime/core/seccomp_filter.h"

#include "cpu.h"

#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/syscall.h>

// No sample can be taken without these.
static const uint16_t needed[] = {SYS_clock_gettime, SYS_getpid, SYS_gettid, SYS_rt_sigprocmask,
                                  SYS_rt_sigreturn};

// These may fail, but must not kill. Under a filter we never call clone.
static const uint16_t used[] = {SYS_clock_getres,
                                SYS_close,
                                SYS_faccessat,
                                SYS_fallocate,
                                SYS_fcntl,
                                SYS_futex,
                                SYS_get_robust_list,
                                SYS_getcpu,
                                SYS_getpgid,
                                SYS_getppid,
                                SYS_getrusage,
                                SYS_getuid,
                                SYS_kill,
                                SYS_lseek,
                                SYS_madvise,
                                SYS_mincore,
                                SYS_mmap,
                                SYS_mprotect,
                                SYS_munlock,
                                SYS_munmap,
                                SYS_nanosleep,
                                SYS_newfstatat,
                                SYS_openat,
                                SYS_perf_event_open,
                                SYS_prctl,
                                SYS_pread64,
                                SYS_prlimit64,
                                SYS_process_vm_readv,
                                SYS_pwrite64,
                                SYS_read,
                                SYS_readlinkat,
                                SYS_renameat,
                                SYS_rt_sigaction,
                                SYS_rt_sigqueueinfo,
                                SYS_rt_sigtimedwait,
                                SYS_rt_tgsigqueueinfo,
                                SYS_sched_getaffinity,
                                SYS_sigaltstack,
                                SYS_statfs,
                                SYS_tgkill,
                                SYS_timer_create,
                                SYS_timer_delete,
                                SYS_timer_settime,
                                SYS_uname,
                                SYS_unlinkat,
                                SYS_waitid,
                                SYS_write,
                                SYS_writev};

// What the filter's accumulator holds. Each step has a set of these, empty if it is never reached.
enum holding {
    HOLDS_NUMBER = 1,
    HOLDS_ARCHITECTURE = 2,
    HOLDS_UNKNOWN = 4
};

struct trace {
    uint32_t number; // of the system call
    size_t length;
    uint8_t reached[BPF_MAXINSNS];
};

static void reach(struct trace *trace, size_t step, unsigned holding) {
    if (step < trace->length) // the kernel refuses any other filter
        trace->reached[step] |= (uint8_t)holding;
}

static bool condition_holds(struct sock_filter jump, uint32_t value) {
    switch (BPF_OP(jump.code)) {
    case BPF_JEQ:
        return value == jump.k;
    case BPF_JGT:
        return value > jump.k;
    case BPF_JGE:
        return value >= jump.k;
    default:
        return value & jump.k;
    }
}

static void branch(struct trace *trace, size_t next, struct sock_filter jump,
                   enum holding holding) {
    bool known = holding != HOLDS_UNKNOWN && BPF_SRC(jump.code) == BPF_K;
    bool taken = condition_holds(jump, holding == HOLDS_NUMBER ? trace->number : CPU_AUDIT_NAME);
    if (!known || taken)
        reach(trace, next + jump.jt, holding);
    if (!known || !taken)
        reach(trace, next + jump.jf, holding);
}

static enum holding holding_after(struct sock_filter step) {
    if (step.code != (BPF_LD | BPF_W | BPF_ABS))
        return HOLDS_UNKNOWN;
    return step.k == offsetof(struct seccomp_data, nr)     ? HOLDS_NUMBER
           : step.k == offsetof(struct seccomp_data, arch) ? HOLDS_ARCHITECTURE
                                                           : HOLDS_UNKNOWN;
}

static bool is_bearable(struct sock_filter verdict, bool may_fail) {
    uint32_t action = verdict.k & SECCOMP_RET_ACTION_FULL;
    return BPF_RVAL(verdict.code) == BPF_K &&
           (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG ||
            (may_fail && action == SECCOMP_RET_ERRNO));
}

// Filters only jump forward, so one pass follows every path.
static bool spares(const struct sock_fprog *filter, uint32_t number, bool may_fail) {
    struct trace trace = {.number = number, .length = filter->len, .reached = {HOLDS_UNKNOWN}};
    for (size_t at = 0; at < trace.length; at++) {
        struct sock_filter step = filter->filter[at];
        if (!trace.reached[at])
            continue;
        if (BPF_CLASS(step.code) == BPF_RET) {
            if (!is_bearable(step, may_fail))
                return false;
        } else if (BPF_CLASS(step.code) != BPF_JMP) {
            reach(&trace, at + 1, holding_after(step));
        } else if (BPF_OP(step.code) == BPF_JA) {
            reach(&trace, at + 1 + step.k, trace.reached[at]);
        } else {
            for (unsigned holding = HOLDS_NUMBER; holding <= HOLDS_UNKNOWN; holding <<= 1)
                if (trace.reached[at] & holding)
                    branch(&trace, at + 1, step, holding);
        }
    }
    return true;
}

bool seccomp_filter_spares_us(const struct sock_fprog *filter) {
    bool spared = filter->len <= BPF_MAXINSNS;
    for (size_t i = 0; spared && i < sizeof needed / sizeof *needed; i++)
        spared = spares(filter, needed[i], false);
    for (size_t i = 0; spared && i < sizeof used / sizeof *used; i++)
        spared = spares(filter, used[i], true);
    return spared;
}
