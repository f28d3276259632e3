// What the sampler and the timers need to know of x86-64.
#ifndef NESTPROF_RUNTIME_ARCH_CPU_H
#define NESTPROF_RUNTIME_ARCH_CPU_H

#include <cpuid.h>
#include <linux/audit.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

// The version of libc's oldest functions, such as malloc. versions.map has it too.
#define CPU_FIRST_VERSION "GLIBC_2.2.5"

// Before glibc 2.36, dlsym(RTLD_NEXT) finds an older posix_spawn that behaves differently.
#define CPU_SPAWN_VERSION "GLIBC_2.15"

// The pthread_kill that fails for a thread that has ended, as it no longer does since glibc 2.34.
#define CPU_KILL_VERSION "GLIBC_2.2.5"

// How the name of the kernel's clock must begin. It chooses the counter only if that is steady and
// in step.
#define CPU_CLOCK_SOURCE "tsc\n"

// How a seccomp filter knows the processor.
#define CPU_AUDIT_NAME AUDIT_ARCH_X86_64

static inline uint64_t cpu_counter(void) {
    return __builtin_ia32_rdtsc();
}

// The ticks that last as long as so many cycles, roughly.
static inline uint64_t cpu_ticks_for(uint32_t cycles) {
    return cycles;
}

// Whether a wrapper of ours, whose caller has the stack pointer `caller_stack`, still holds its
// return address. `stack` is the present pointer.
static inline bool cpu_frame_returns_to(uintptr_t caller_stack, uintptr_t stack,
                                        uintptr_t address) {
    (void)stack;
    return ((const uintptr_t *)caller_stack)[-1] == address; // NOLINT(performance-no-int-to-ptr)
}

// Whether this thread may read memory with a protection key other than the default. Slow.
static inline bool cpu_has_open_key(void) {
    const uint32_t others_closed = 0x55555554;
    unsigned a, b, features, d, rights;
    if (!__get_cpuid_count(7, 0, &a, &b, &features, &d) || !(features & bit_OSPKE))
        return false;
    __asm__ volatile("rdpkru" : "=a"(rights) : "c"(0) : "rdx");
    return (rights & others_closed) != others_closed;
}

// Returns the kernel's answer, in which an error is a negative number.
static inline long cpu_system_call(long number, const long arguments[6]) {
    register long fourth __asm__("r10") = arguments[3], fifth __asm__("r8") = arguments[4],
                         sixth __asm__("r9") = arguments[5];
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
                       "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
}

// Whether a signal arrived on the return from a system call that changed the signal mask.
static inline bool cpu_just_changed_mask(const ucontext_t *context) {
    const greg_t *registers = context->uc_mcontext.gregs;
    // The instruction leaves its return address in rcx. Its number is gone, but not its arguments.
    return registers[REG_RCX] == registers[REG_RIP] && registers[REG_RAX] == 0 &&
           registers[REG_R10] == 8 &&
           (registers[REG_RDI] == SIG_UNBLOCK || registers[REG_RDI] == SIG_SETMASK);
}

enum {
    CPU_KEEPS_FIRST_ARGUMENT = 1 // of a system call that is over
};

// A system call that a signal met on its way back to the program.
struct cpu_call {
    uintptr_t end; // of its instruction
    long arguments[3];
    long result; // or, if it is to be restarted, its number
    bool is_restarted;
};

static inline bool cpu_find_call(const ucontext_t *context, struct cpu_call *call) {
    const greg_t *registers = context->uc_mcontext.gregs;
    *call =
        (struct cpu_call){.end = (uintptr_t)registers[REG_RCX],
                          .arguments = {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX]},
                          .result = registers[REG_RAX],
                          .is_restarted = registers[REG_RCX] == registers[REG_RIP] + 2};
    return call->is_restarted || registers[REG_RCX] == registers[REG_RIP];
}

enum {
    CPU_CALL_CODE_SIZE = 16,
    CPU_SMALLEST_PAGE = 4096
};

// The number of a finished call, from the last CPU_CALL_CODE_SIZE bytes of code up to its end; or
// -1. The result has replaced it in its register, into which wrappers load it just before.
static inline long cpu_number_in_code(const uint8_t *code) {
    const uint8_t *call = code + CPU_CALL_CODE_SIZE - 2;
    if (call[0] != 0x0f || call[1] != 0x05)
        return -1;
    if (call[-2] == 0x31 && call[-1] == 0xc0) // xor %eax, %eax
        return 0;
    for (const uint8_t *at = call - 5; at > code; at--)
        if (at[0] == 0xb8 && at[2] <= 1 && !at[3] && !at[4] && (at[-1] != 0x41 || at == call - 5))
            return at[1] | at[2] << 8; // mov $number, %eax
    return -1;
}

// -1 if it is unknown.
static inline long cpu_call_number(const struct cpu_call *call,
                                   bool can_read(const void *memory, size_t size)) {
    if (call->is_restarted)
        return call->result;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const uint8_t *code = (const uint8_t *)call->end - CPU_CALL_CODE_SIZE;
    // The thread runs on the page of the end, which a handler may read whatever its key.
    bool on_one_page = call->end % CPU_SMALLEST_PAGE >= CPU_CALL_CODE_SIZE;
    return on_one_page || can_read(code, CPU_CALL_CODE_SIZE) ? cpu_number_in_code(code) : -1;
}

#endif
