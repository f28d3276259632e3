#include "unwind_code.h"

__asm__(".pushsection .text\n"
        ".globl kernel_without_fde, kernel_with_empty_fde, single_step\n"
        "kernel_without_fde:\n"
        "  sub $1000, %rsp\n  int3\n  add $1000, %rsp\n  ret\n"
        ".type kernel_without_fde, @function\n"
        ".size kernel_without_fde, . - kernel_without_fde\n"

        "kernel_with_empty_fde:\n  .cfi_startproc\n"
        "  sub $96, %rsp\n  mov %rbx, (%rsp)\n  mov %rbp, 8(%rsp)\n"
        "  mov %rsp, %rbx\n  sub $8192, %rsp\n  and $-4096, %rsp\n  xor %ebp, %ebp\n"
        "  int3\n"
        "  mov %rbx, %rsp\n  mov (%rsp), %rbx\n  mov 8(%rsp), %rbp\n  add $96, %rsp\n  ret\n"
        "  .cfi_endproc\n"
        ".type kernel_with_empty_fde, @function\n"
        ".size kernel_with_empty_fde, . - kernel_with_empty_fde\n"

        "single_step:\n  .cfi_startproc\n"
        "  pushf\n  .cfi_adjust_cfa_offset 8\n"
        "  pushf\n  .cfi_adjust_cfa_offset 8\n"
        "  orl $0x100, (%rsp)\n" // the trap flag
        "  popf\n  .cfi_adjust_cfa_offset -8\n"
        "  call *%rdi\n"
        "  popf\n  .cfi_adjust_cfa_offset -8\n"
        "  ret\n  .cfi_endproc\n"
        ".popsection");

void single_step(void (*function)(void));
void (*const single_stepper)(void (*function)(void)) = single_step;

// push %rbx; int3; pop %rbx; ret
const unsigned char generated_code[] = {0x53, 0xcc, 0x5b, 0xc3};
const size_t generated_code_size = sizeof generated_code;
