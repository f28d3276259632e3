#include "unwind_code.h"

// tkill(gettid(), SIGTRAP), since a handler would return to a brk itself.
#define TRAP "  mov x8, 178\n  svc 0\n  mov x1, 5\n  mov x8, 130\n  svc 0\n"

__asm__(".pushsection .text\n"
        ".balign 4\n"
        ".globl kernel_without_fde, kernel_with_empty_fde\n"
        "kernel_without_fde:\n"
        "  sub sp, sp, 1008\n" TRAP "  add sp, sp, 1008\n  ret\n"
        ".type kernel_without_fde, %function\n"
        ".size kernel_without_fde, . - kernel_without_fde\n"

        "kernel_with_empty_fde:\n  .cfi_startproc\n"
        "  hint 25\n" // paciasp
        "  sub sp, sp, 96\n  stp x29, x30, [sp]\n  str x19, [sp, 16]\n"
        "  mov x19, sp\n  sub x9, sp, 8192\n  and sp, x9, -4096\n  mov x29, 0\n  mov x30, 0\n" TRAP
        "  mov sp, x19\n  ldr x19, [sp, 16]\n  ldp x29, x30, [sp]\n  add sp, sp, 96\n"
        "  hint 29\n" // autiasp
        "  ret\n  .cfi_endproc\n"
        ".type kernel_with_empty_fde, %function\n"
        ".size kernel_with_empty_fde, . - kernel_with_empty_fde\n"
        ".popsection\n"

        ".pushsection .rodata\n"
        ".balign 8\n"
        ".globl generated_code, generated_code_size\n"
        "generated_code:\n"
        "  str x19, [sp, -16]!\n" TRAP "  ldr x19, [sp], 16\n  ret\n"
        "generated_code_size:\n  .quad . - generated_code\n"
        ".popsection");

// Only a debugger can do that here.
void (*const single_stepper)(void (*function)(void)) = NULL;
