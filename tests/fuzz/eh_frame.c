// The input is .eh_frame_hdr followed by .eh_frame, and serves as the stack too.
#include "fuzz.h"
#include "runtime/unwind/cfi.h"

static void interpret(const struct fde *fde, uintptr_t pc, struct reader *memory) {
    struct cfi_row row;
    struct arch_registers registers;
    for (size_t i = 0; i < ARCH_REGISTER_COUNT; i++)
        registers.value[i] = memory->low + i * sizeof(uintptr_t);
    registers.value[ARCH_PC] = pc;
    cfi_is_empty(fde);
    if (!cfi_row_at(fde, pc, &row))
        return;
    cfi_to_rule(fde, &row);
    cfi_apply(fde, &row, memory, &registers);
}

void fuzz_eh_frame(const struct target *target, struct bytes input) {
    (void)target;
    struct reader memory;
    struct fde fde;
    reader_init(&memory, (uintptr_t)input.data, (uintptr_t)input.data + input.size);
    memory.confined = true;
    for (uintptr_t at = memory.low; at < memory.high; at += 4) {
        if (!eh_frame_parse(&memory, at, &fde))
            continue;
        uintptr_t last = fde.end - 1;
        interpret(&fde, fde.start, &memory);
        interpret(&fde, last, &memory);
        if (eh_frame_find(&memory, memory.low, last, &fde))
            interpret(&fde, last, &memory);
    }
}
