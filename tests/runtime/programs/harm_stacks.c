/* Runs on stacks of its own making, and in code of its own making. */
#define _GNU_SOURCE
#include "harm_scenario.h"

#include <errno.h>
#include <execinfo.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>

#define AUTODISARM ((int)(1U << 31))

enum {
    PAGE = 4096
};

WORKER(work)

static stack_t mine;
static sigjmp_buf place;
static ucontext_t home, away;

/* Overflowing it is a crash. */
static stack_t guarded_stack(size_t size) {
    char *memory =
        mmap(NULL, PAGE + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED && mprotect(memory, PAGE, PROT_NONE) == 0);
    return (stack_t){.ss_sp = memory + PAGE, .ss_size = size};
}

static int is_on(stack_t stack) {
    return (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack.ss_sp < stack.ss_size;
}

static int stack_flags(void) {
    stack_t seen;
    CHECK(sigaltstack(NULL, &seen) == 0);
    return seen.ss_flags;
}

static void handle_on_stack(int number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    CHECK(sigaction(number, &action, NULL) == 0 && sigaction(number, NULL, &action) == 0);
    CHECK(action.sa_handler == handler && !(action.sa_flags & SA_SIGINFO));
}

static void use_stack(size_t size, int flags) {
    stack_t seen;
    mine = guarded_stack(size);
    mine.ss_flags = flags;
    CHECK(sigaltstack(&mine, NULL) == 0 && sigaltstack(NULL, &seen) == 0);
    CHECK(seen.ss_sp == mine.ss_sp && seen.ss_size == size && seen.ss_flags == flags);
}

static double handler_seconds;

static void in_handler(int number) {
    (void)number;
    CHECK(is_on(mine) && stack_flags() == SS_ONSTACK);
    CHECK(sigaltstack(&mine, NULL) == -1 && errno == EPERM);
    handler_seconds = burn(0.1);
}

static __attribute__((noinline)) void raises(void) {
    raise(SIGUSR1);
    report("in_handler", handler_seconds);
    report(__func__, handler_seconds);
}

static void own_stack(void) {
    CHECK(stack_flags() == SS_DISABLE);
    CHECK(sigaltstack(&(stack_t){.ss_size = 100}, NULL) == -1 && errno == ENOMEM);
    CHECK(sigaltstack(&(stack_t){.ss_flags = 77}, NULL) == -1 && errno == EINVAL);
    use_stack((size_t)atoi(arguments[2]), 0);
    handle_on_stack(SIGUSR1, in_handler);
    raises();
    CHECK(signal(SIGUSR1, SIG_DFL) == in_handler);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0 &&
          stack_flags() == SS_DISABLE);
    work(0.1);
}

/* Harmless in a program that gets no signal. */
static void freed_stack(void) {
    use_stack(65536, 0);
    munmap(mine.ss_sp, mine.ss_size);
    work(0.1);
}

static volatile int handled;

static void inner(int number, siginfo_t *signal, void *context) {
    CHECK(is_on(mine) && signal->si_signo == number && signal->si_pid == getpid());
    sigaddset(&((ucontext_t *)context)->uc_sigmask, SIGHUP);
    handled++;
}

static void outer(int number) {
    volatile char kept[512];
    kept[0] = kept[511] = (char)number;
    raise(SIGUSR2);
    sigset_t mask;
    CHECK(sigprocmask(SIG_BLOCK, NULL, &mask) == 0 && sigismember(&mask, SIGHUP));
    SPIN(100000);
    CHECK(kept[0] == number && kept[511] == number);
}

static void nested_handlers(void) {
    use_stack(65536, 0);
    handle_on_stack(SIGUSR1, outer);
    sigaction(SIGUSR2,
              &(struct sigaction){.sa_sigaction = inner, .sa_flags = SA_ONSTACK | SA_SIGINFO},
              NULL);
    int raised = 0;
    REPEAT_FOR(0.1, raise(SIGUSR1), raised++);
    CHECK(handled == raised);
}

static void check_stack(int number) {
    (void)number;
    volatile double clobber = 3;
    clobber = clobber * clobber / 7;
    handled += is_on(mine) ? 1 : 1000000;
}

/* Signals that come at any instruction, a tick's included, and leave the registers as they were. */
static void timed_handlers(void) {
    use_stack(65536, 0);
    handle_on_stack(SIGALRM, check_stack);
    ualarm(200, 200);
    REPEAT_FOR(0.1, {
        double sum = 0;
        for (int i = 0; i < 100000; i++) {
            sum += 0.5;
#ifdef __aarch64__
            __asm__ volatile("" : "+w"(sum));
#else
            __asm__ volatile("" : "+x"(sum));
#endif
        }
        CHECK(sum == 50000);
    });
    ualarm(0, 0);
    CHECK(handled > 0 && handled < 1000000);
}

static void use_much_stack(int number) {
    volatile char large[1 << 20];
    for (size_t i = 0; i < sizeof large; i += PAGE)
        large[i] = (char)number;
    void *frames[16];
    printf("%d frames\n", backtrace(frames, 16));
}

/* These handlers run on the thread's own stack. */
static void no_stack(void) {
    handle_on_stack(SIGUSR1, use_much_stack);
    sigaction(SIGURG, &(struct sigaction){.sa_handler = use_much_stack}, NULL);
    raise(SIGUSR1);
    raise(SIGURG);
    work(0.1);
}

static void switch_away(int number) {
    volatile int kept = number;
    CHECK(is_on(mine) && stack_flags() == SS_DISABLE);
    swapcontext(&away, &home);
    CHECK(kept == number);
}

static void work_disarmed(void) {
    CHECK(stack_flags() == SS_DISABLE);
    work(0.1);
}

static void disarmed(void) {
    use_stack(16384, AUTODISARM);
    handle_on_stack(SIGUSR1, switch_away);
    getcontext(&home);
    home.uc_stack = guarded_stack(65536);
    home.uc_link = &away;
    makecontext(&home, work_disarmed, 0);
    raise(SIGUSR1);
    CHECK(stack_flags() == AUTODISARM);
}

static void escape(int number) {
    CHECK(number == SIGSEGV && is_on(mine));
    siglongjmp(place, 1);
}

static __attribute__((noinline)) int recurse(int depth) {
    volatile char frame[400];
    frame[0] = (char)depth;
    SPIN(500);
    return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

static __attribute__((noinline)) void overflow_once(void) {
    if (!sigsetjmp(place, 1))
        CHECK(recurse(0) < 0);
}

static void *overflows(void *unused) {
    char above[16384]; /* a fortified siglongjmp is wary of jumps down from here */
    mine = (stack_t){.ss_sp = above, .ss_size = sizeof above};
    CHECK(sigaltstack(&mine, NULL) == 0);
    REPEAT_FOR(0.1, overflow_once());
    return unused;
}

static void overflow(void) {
    pthread_attr_t small;
    pthread_t thread;
    handle_on_stack(SIGSEGV, escape);
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 128 << 10);
    CHECK(pthread_create(&thread, &small, overflows, NULL) == 0);
    pthread_join(thread, NULL);
}

static void say_overflow(int number) {
    static const char text[] = "stack overflow\n";
    _exit(is_on(mine) && write(STDOUT_FILENO, text, sizeof text - 1) > 0 ? number : 1);
}

static void fatal_overflow(void) {
    work(0.1);
    CHECK(setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 19, 1 << 19}) == 0);
    use_stack(8192, 0);
    handle_on_stack(SIGSEGV, say_overflow);
    recurse(0);
}

static void in_coroutine(void) {
    for (;;) {
        SPIN(100000);
        swapcontext(&away, &home);
    }
}

/* The stack is too small for any signal. */
static void contexts(void) {
    getcontext(&away);
    away.uc_stack = guarded_stack(512);
    makecontext(&away, in_coroutine, 0);
    const double start = thread_seconds();
    while (thread_seconds() - start < 0.1)
        for (int i = 0; i < 200; i++)
            swapcontext(&home, &away);
    report("in_coroutine", thread_seconds() - start);
}

/* As in fibre libraries: no unwind data, and nothing above the first frame. */
void switch_stack(void **save, void *load);
#ifdef __aarch64__
enum {
    SAVED_WORDS = 12,
    RETURN_WORD = 1
};
__asm__(".text\n"
        "switch_stack: stp x29, x30, [sp, -96]!; stp x19, x20, [sp, 16]; stp x21, x22, [sp, 32]\n"
        "stp x23, x24, [sp, 48]; stp x25, x26, [sp, 64]; stp x27, x28, [sp, 80]\n"
        "mov x2, sp; str x2, [x0]; mov sp, x1\n"
        "ldp x19, x20, [sp, 16]; ldp x21, x22, [sp, 32]; ldp x23, x24, [sp, 48]\n"
        "ldp x25, x26, [sp, 64]; ldp x27, x28, [sp, 80]; ldp x29, x2, [sp], 96\n"
        "mov x30, 0xbeef; ret x2\n");
#else
enum {
    SAVED_WORDS = 8,
    RETURN_WORD = 6
};
__asm__(".text\n"
        "switch_stack: push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi); mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n");
#endif

static void *fibre, *scheduler;

static void in_fibre(void) {
    for (;;) {
        SPIN(2000);
        switch_stack(&fibre, scheduler);
    }
}

static void fibres(void) {
    stack_t stack = guarded_stack(512);
    uintptr_t *top = (uintptr_t *)((char *)stack.ss_sp + stack.ss_size);
    top[-1] = 0xdeadbeef;
    top[RETURN_WORD - SAVED_WORDS] = (uintptr_t)in_fibre;
    fibre = top - SAVED_WORDS;
    const double start = thread_seconds();
    while (thread_seconds() - start < 0.1)
        for (int i = 0; i < 10000; i++)
            switch_stack(&scheduler, fibre);
    report("in_fibre", thread_seconds() - start);
}

static __attribute__((noinline)) void called_back(void) {
    SPIN(200000);
}

static void generated_code(void) {
#ifdef __aarch64__
    static const uint32_t code[] = {
        0xa9bf7bfd,             /* stp x29, x30, [sp, -16]! */
        0x9280001d,             /* mov x29, -1 */
        0x52a00061,             /* mov w1, 0x30000 */
        0x71000421, 0x54ffffe1, /* 1: subs w1, w1, 1; b.ne 1b */
        0xd63f0000,             /* blr x0 */
        0xa8c17bfd, 0xd65f03c0, /* ldp x29, x30, [sp], 16; ret */
    };
#else
    static const unsigned char code[] = {
        0x55,                         /* push %rbp */
        0x48, 0x83, 0xcd, 0xff,       /* or $-1, %rbp */
        0xb9, 0x40, 0x0d, 0x03, 0x00, /* mov $200000, %ecx */
        0xff, 0xc9, 0x75, 0xfc,       /* 1: dec %ecx; jnz 1b */
        0xff, 0xd7,                   /* call *%rdi */
        0x5d, 0xc3,                   /* pop %rbp; ret */
    };
#endif
    REPEAT_FOR(0.1, {
        void *page = guarded_stack(PAGE).ss_sp;
        memcpy(page, code, sizeof code);
        __builtin___clear_cache(page, (char *)page + sizeof code);
        CHECK(mprotect(page, PAGE, PROT_EXEC) == 0);
        for (int i = 0; i < 10; i++)
            ((void (*)(void (*)(void)))page)(called_back);
        munmap(page, PAGE);
    });
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {{"own_stack", own_stack},
                                                {"freed_stack", freed_stack},
                                                {"nested_handlers", nested_handlers},
                                                {"timed_handlers", timed_handlers},
                                                {"no_stack", no_stack},
                                                {"disarmed", disarmed},
                                                {"overflow", overflow},
                                                {"fatal_overflow", fatal_overflow},
                                                {"contexts", contexts},
                                                {"fibres", fibres},
                                                {"generated_code", generated_code},
                                                {0}};
    return run_harm_scenario(scenarios, argc, argv);
}
