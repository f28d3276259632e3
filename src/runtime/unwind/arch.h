// What the unwinder must know of the CPU, which arch/CPU/unwind/ answers. All but
// arch_coroutine_return is signal safe.
#ifndef NESTPROF_RUNTIME_UNWIND_ARCH_H
#define NESTPROF_RUNTIME_UNWIND_ARCH_H

#include "runtime/unwind/reader.h"
#include "runtime/unwind/rule.h"
#include "unwind_registers.h"

void arch_registers_from_context(const void *ucontext, struct arch_registers *registers);

// Replaces the registers at a handler's return with those that the signal interrupted. Only needed
// without ARCH_DESCRIBES_SIGNAL_RETURN.
bool arch_leave_signal(struct reader *stack, struct arch_registers *registers);

// The return address that makecontext gives to a coroutine's first function.
uintptr_t arch_coroutine_return(void);

// The kind of call that ends just before `return_address`. A direct call sets `target`.
enum call_kind arch_call_before(struct reader *code, uintptr_t return_address, uintptr_t *target);

// Whether `address` holds a stub that jumps on through a pointer, as PLT entries do.
bool arch_is_jump_stub(struct reader *code, uintptr_t address);

// Whether the call before `return_address` is how the runtime calls another library by name.
bool arch_calls_import(struct reader *code, uintptr_t return_address);

// Whether `address` holds the code that a signal handler returns to.
bool arch_is_signal_return(struct reader *code, uintptr_t address);

// Reads the instructions that build the frame of the function at `start`, up to `pc` at most, and
// gives their rule, relative to the stack pointer they leave. False if they build no frame.
bool arch_rule_from_prologue(struct reader *code, uintptr_t start, uintptr_t pc, struct rule *rule);

// Follows the instructions from `pc` to the function's return, and gives the rule at `pc` that they
// imply. False if they cannot be followed.
bool arch_rule_from_epilogue(struct reader *code, uintptr_t pc, struct rule *rule);

// The rule for a thread stopped in code of the linker's or libc's that never has unwind data. False
// anywhere else.
bool arch_rule_in_stub(struct reader *code, const struct arch_registers *registers,
                       struct rule *rule);

// Whether `address` is in the code that starts a program at `entry`, where older C libraries wrote
// that without unwind data.
bool arch_starts_program(struct reader *code, uintptr_t entry, uintptr_t address);

bool arch_is_return(struct reader *code, uintptr_t address);

// Whether the function at `start` begins by setting a frame pointer, and has done so by `pc`.
bool arch_sets_frame_pointer(struct reader *code, uintptr_t start, uintptr_t pc);
struct rule arch_rule_of_frame_pointer(void);

// The rule within the stub through which `python -X perf` calls each function. Anywhere else it is
// missing, and the result false.
bool arch_rule_in_trampoline(struct reader *code, uintptr_t pc, struct rule *rule);

#endif
