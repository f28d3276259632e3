/* Programs that restrict themselves, change the processor's rules, or pass bad pointers. */
#define _GNU_SOURCE
#include "harm_scenario.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <nestprof.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/syscall.h>

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define OTHERWISE(verdict) BPF_STMT(BPF_RET, verdict)
#define ON(value, verdict) BPF_JUMP(BPF_JMP | BPF_JEQ, value, 0, 1), OTHERWISE(verdict)
#define ALLOW(name) ON(SYS_##name, SECCOMP_RET_ALLOW)
#define FILTER(rules) (&(struct sock_fprog){sizeof(rules) / sizeof *(rules), rules})
#define WRITE(text) CHECK(write(STDOUT_FILENO, text, sizeof(text) - 1) == sizeof(text) - 1)

WORKER(before)
WORKER(after)

static void begin(void) {
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    NESTPROF_BEGIN("open");
    before(0.05);
}

/* Reads no clock and makes no system call. */
static void *work_with_timers(void *unused) {
    nestprof_timer timer = nestprof_register("new");
    (nestprof_enter)(timer);
    SPIN(50000000);
    nestprof_count("cells", 1);
    (nestprof_leave)(timer);
    nestprof_stage_push("stage");
    nestprof_stage_pop();
    nestprof_label("key", "value");
    nestprof_stop();
    (nestprof_end)("open");
    return unused;
}

static void no_counter(void) {
    begin();
    CHECK(prctl(PR_SET_TSC, PR_TSC_SIGSEGV) == 0);
    pthread_join(start_thread(work_with_timers), NULL);
    pid_t child = fork();
    work_with_timers(NULL);
    if (child == 0)
        _exit(0);
    await_success(child);
    WRITE("survived\n");
    exit(0);
}

/* The kernel refuses this mode to a process that has a container's filter. */
static void strict(void) {
    begin();
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
    work_with_timers(NULL);
    WRITE("survived\n");
    syscall(SYS_exit, 0);
}

static struct sock_filter few_calls[] = {LOAD(nr), ALLOW(write), ALLOW(exit_group),
                                         OTHERWISE(SECCOMP_RET_KILL_PROCESS)};

static void allow_list(void) {
    begin();
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, FILTER(few_calls)) == 0);
    work_with_timers(NULL);
    WRITE("survived\n");
    exit(0);
}

static _Atomic bool spinning;

static void *spin_for_ever(void *unused) {
    NESTPROF_BEGIN("other");
    for (spinning = true; spinning;)
        SPIN(1000);
    return unused;
}

/* As libseccomp does it. */
static void all_threads(void) {
    begin();
    start_thread(spin_for_ever);
    while (!spinning)
        sched_yield();
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
                  FILTER(few_calls)) == 0);
    work_with_timers(NULL);
    WRITE("survived\n");
    exit(0);
}

static void then_exec(void) {
    struct sock_filter rules[] = {LOAD(nr), ON(SYS_timer_create, SECCOMP_RET_KILL_PROCESS),
                                  ON(SYS_perf_event_open, SECCOMP_RET_KILL_PROCESS),
                                  OTHERWISE(SECCOMP_RET_ALLOW)};
    begin();
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, FILTER(rules)) == 0);
    execlp("echo", "echo", "survived", NULL);
}

static void by_argument(void) {
    struct sock_filter rules[] = {
        LOAD(nr), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_clock_gettime, 0, 3), LOAD(args[0]),
        ON(CLOCK_THREAD_CPUTIME_ID, SECCOMP_RET_KILL_PROCESS), OTHERWISE(SECCOMP_RET_ALLOW)};
    begin();
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, FILTER(rules)) == 0);
    work_with_timers(NULL);
    WRITE("survived\n");
    exit(0);
}

static void harmless_filter(void) {
    struct sock_filter rules[] = {LOAD(nr), ON(SYS_socket, SECCOMP_RET_KILL_PROCESS),
                                  ON(SYS_process_vm_readv, SECCOMP_RET_ERRNO | EPERM),
                                  OTHERWISE(SECCOMP_RET_ALLOW)};
    begin();
    /* How libraries probe the kernel. */
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL) < 0 && errno == EINVAL);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL) < 0 && errno == EFAULT);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, FILTER(rules)) == 0);
    after(0.2);
    NESTPROF_END("open");
}

static void *work_after(void *unused) {
    after(0.2);
    return unused;
}

static void frames_with_key(void) {
    const uintptr_t page = (uintptr_t)getpagesize();
    char *here = __builtin_frame_address(0);
    /* Without keys in the processor the key is -1, which means none. */
    CHECK(pkey_mprotect(here - (uintptr_t)here % page, page, PROT_READ | PROT_WRITE,
                        pkey_alloc(0, 0)) == 0);
    after(0.2);
}

static void stack_with_key(void) {
    const size_t size = 1 << 20;
    void *stack = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pkey_mprotect(stack, size, PROT_READ | PROT_WRITE, pkey_alloc(0, 0)) == 0);
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, size);
    CHECK(pthread_create(&thread, &attributes, work_after, NULL) == 0);
    pthread_join(thread, NULL);
}

static void alignment_check(void) {
#ifdef __x86_64__ /* elsewhere only the kernel can turn it on */
    const unsigned long flag = 1U << 18;
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | flag);
    SPIN(100000000);
    unsigned long flags = __builtin_ia32_readeflags_u64();
    __builtin_ia32_writeeflags_u64(flags & ~flag);
    CHECK(flags & flag);
#endif
}

#define FAULTS(call) CHECK((call) == -1 && errno == EFAULT)

static void bad_pointers(void) {
    const size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(pages + page, page, PROT_NONE) == 0);
    void *read_only = pages, *bad = pages + page, *half_bad = pages + page - 8;
    const struct timespec now = {0};
    sigset_t urgent;
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    FAULTS(sigaltstack(bad, NULL));
    FAULTS(sigaltstack(half_bad, NULL));
    FAULTS(sigaltstack(NULL, read_only));
    FAULTS(sigprocmask(SIG_BLOCK, &urgent, read_only));
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, bad) == EFAULT);
    FAULTS(sigsuspend(bad));
    FAULTS(ppoll(NULL, 0, &now, bad));
    FAULTS(pselect(0, NULL, NULL, NULL, &now, bad));
    FAULTS(epoll_pwait(epoll_create1(0), &(struct epoll_event){0}, 1, 0, bad));
    FAULTS(sigtimedwait(bad, NULL, &now));
    FAULTS(sigtimedwait(&urgent, NULL, half_bad));
    kill(getpid(), SIGURG);
    FAULTS(sigwaitinfo(&urgent, read_only));
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {{"no_counter", no_counter},
                                                {"strict", strict},
                                                {"allow_list", allow_list},
                                                {"all_threads", all_threads},
                                                {"then_exec", then_exec},
                                                {"by_argument", by_argument},
                                                {"harmless_filter", harmless_filter},
                                                {"frames_with_key", frames_with_key},
                                                {"stack_with_key", stack_with_key},
                                                {"alignment_check", alignment_check},
                                                {"bad_pointers", bad_pointers},
                                                {0}};
    return run_harm_scenario(scenarios, argc, argv);
}
