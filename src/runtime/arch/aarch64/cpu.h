// What the sampler and the timers need to know of AArch64.
#ifndef NESTPROF_RUNTIME_ARCH_CPU_H
#define NESTPROF_RUNTIME_ARCH_CPU_H

#include "instructions.h"
#include "unwind_registers.h"

#include <errno.h>
#include <linux/audit.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <ucontext.h>

// The version of libc's oldest functions, such as malloc. versions.map has it too.
#define CPU_FIRST_VERSION "GLIBC_2.17"

// There has only ever been one posix_spawn.
#define CPU_SPAWN_VERSION CPU_FIRST_VERSION

// The pthread_kill that fails for a thread that has ended, as it no longer does since glibc 2.34.
#define CPU_KILL_VERSION CPU_FIRST_VERSION

// How the name of the kernel's clock must begin. Any will do, since the architecture promises a
// counter that is steady and in step.
#define CPU_CLOCK_SOURCE ""

// How a seccomp filter knows the processor.
#define CPU_AUDIT_NAME AUDIT_ARCH_AARCH64

static inline uint64_t cpu_counter(void) {
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

// The ticks that last as long as so many cycles, roughly. The counter runs at 25 MHz to 1 GHz.
static inline uint64_t cpu_ticks_for(uint32_t cycles) {
    uint64_t hertz;
    __asm__("mrs %0, cntfrq_el0" : "=r"(hertz));
    return hertz * cycles >> 31;
}

// Whether a wrapper of ours, whose caller has the stack pointer `caller_stack`, still holds its
// return address. That may lie anywhere in its frame, but not below `stack`, the present pointer.
static inline bool cpu_frame_returns_to(uintptr_t caller_stack, uintptr_t stack,
                                        uintptr_t address) {
    const uintptr_t largest_frame = 1024;
    uintptr_t size = caller_stack - stack < largest_frame ? caller_stack - stack : largest_frame;
    const uintptr_t *slot = (const uintptr_t *)caller_stack; // NOLINT(performance-no-int-to-ptr)
    for (; size >= sizeof *slot; size -= sizeof *slot)
        if (arch_plain_address(*--slot) == address)
            return true;
    return false;
}

// Whether this thread may read memory with a protection key other than the default.
static inline bool cpu_has_open_key(void) {
    return false;
}

// Returns the kernel's answer, in which an error is a negative number.
static inline long cpu_system_call(long number, const long arguments[6]) {
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = arguments[0], x1 __asm__("x1") = arguments[1],
                     x2 __asm__("x2") = arguments[2], x3 __asm__("x3") = arguments[3],
                     x4 __asm__("x4") = arguments[4], x5 __asm__("x5") = arguments[5];
    __asm__ volatile("svc #0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
}

// 0 where it cannot be read, as code that may only be run cannot. The kernel reads a signal set
// before it rejects the request.
static inline uint32_t cpu_instruction_at(uintptr_t address) {
    const long probe[6] = {-1, (long)(address & -UINT64_C(8)), 0, 8};
    if (!probe[1] || address % INSTRUCTION_SIZE ||
        cpu_system_call(SYS_rt_sigprocmask, probe) != -EINVAL)
        return 0;
    return *(const volatile uint32_t *)address; // NOLINT(performance-no-int-to-ptr)
}

// A system call leaves no mark in the registers, so only the code can tell.
static inline bool cpu_just_called_system(const ucontext_t *context) {
    return cpu_instruction_at(context->uc_mcontext.pc - INSTRUCTION_SIZE) ==
           INSTRUCTION_SYSTEM_CALL;
}

// Whether a signal arrived on the return from a system call that changed the signal mask.
static inline bool cpu_just_changed_mask(const ucontext_t *context) {
    const unsigned long long *x = context->uc_mcontext.regs;
    return x[8] == SYS_rt_sigprocmask && x[0] == 0 && x[1] && cpu_just_called_system(context);
}

enum {
    CPU_KEEPS_FIRST_ARGUMENT = 0 // of a system call that is over
};

// A system call that a signal met on its way back to the program.
struct cpu_call {
    long number;
    long arguments[3]; // the first is -1 once the result has replaced it
    long result;
    bool is_restarted;
};

static inline bool cpu_find_call(const ucontext_t *context, struct cpu_call *call) {
    const unsigned long long *x = context->uc_mcontext.regs, most_calls = 1024;
    if (x[8] >= most_calls)
        return false;
    bool is_over = cpu_just_called_system(context);
    *call = (struct cpu_call){.number = (long)x[8],
                              .arguments = {is_over ? -1 : (long)x[0], (long)x[1], (long)x[2]},
                              .result = is_over ? (long)x[0] : 0,
                              .is_restarted = !is_over};
    return is_over || cpu_instruction_at(context->uc_mcontext.pc) == INSTRUCTION_SYSTEM_CALL;
}

// -1 if it is unknown.
static inline long cpu_call_number(const struct cpu_call *call,
                                   bool can_read(const void *memory, size_t size)) {
    (void)can_read;
    return call->number;
}

#endif
