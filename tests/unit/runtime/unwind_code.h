// Awkward machine code, written once for each CPU. Each function raises SIGTRAP.
#ifndef NESTPROF_TESTS_UNWIND_CODE_H
#define NESTPROF_TESTS_UNWIND_CODE_H

#include <stddef.h>

// Has no FDE, and leaves what is on the stack in its large frame.
void kernel_without_fde(void);

// As OpenBLAS's kernels: an empty FDE, a realigned stack, and the frame pointer reused.
void kernel_with_empty_fde(void);

// Position-independent code for a function with a small frame.
extern const unsigned char generated_code[];
extern const size_t generated_code_size;

// Runs the function with a SIGTRAP after each instruction. NULL where the processor cannot.
extern void (*const single_stepper)(void (*function)(void));

#endif
