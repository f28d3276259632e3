// What the sampler and the timers need to know of x86-64.
#ifndef NESTPROF_RUNTIME_ARCH_CPU_H
#define NESTPROF_RUNTIME_ARCH_CPU_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

// Before glibc 2.36, dlsym(RTLD_NEXT) finds an older posix_spawn that behaves differently.
#define CPU_SPAWN_VERSION "GLIBC_2.15"

// The pthread_kill that fails for a thread that has ended, as it no longer does since glibc 2.34.
#define CPU_KILL_VERSION "GLIBC_2.2.5"

// The kernel's name for the counter. It chooses that clock only if it is steady and in step.
#define CPU_CLOCK_SOURCE "tsc"

static inline uint64_t cpu_counter(void) {
    return __builtin_ia32_rdtsc();
}

// Where a running function will return to, given the stack pointer of its caller.
static inline uintptr_t cpu_return_address(uintptr_t caller_stack) {
    return ((const uintptr_t *)caller_stack)[-1]; // NOLINT(performance-no-int-to-ptr)
}

// Whether a signal arrived on the return from a system call that changed the signal mask.
static inline bool cpu_just_changed_mask(const ucontext_t *context) {
    const greg_t *registers = context->uc_mcontext.gregs;
    // The instruction leaves its return address in rcx. Its number is gone, but not its arguments.
    return registers[REG_RCX] == registers[REG_RIP] && registers[REG_RAX] == 0 &&
           registers[REG_R10] == 8 &&
           (registers[REG_RDI] == SIG_UNBLOCK || registers[REG_RDI] == SIG_SETMASK);
}

#endif
