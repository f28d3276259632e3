// The interpreter on records with known rows, and on damaged copies of them.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/unwind/cfi.h"

enum {
    CODE = 0x1000 // the function's distance from the index
};

// clang-format off
static const uint8_t tables[] = {
    1, 0x1b, 0x03, 0x3b, 16, 0, 0, 0, 1, 0, 0, 0,       // index of one entry
    0x00, 0x10, 0, 0, 44, 0, 0, 0,
    20, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, ARCH_PC, 1, 0x1b, // CIE
    0x0c, ARCH_SP, 8, 0x80 | ARCH_PC, 1, 0, 0,          // CFA = sp + 8, return address under it
    35, 0, 0, 0, 28, 0, 0, 0, 0xcc, 0x0f, 0, 0, 64, 0, 0, 0, 0, // FDE of 64 bytes of code
    0x41, 0x0e, 16, 0x0a,                               // +1: CFA = sp + 16; remember
    0x43, 0x0e, 8,                                      // +4: CFA = sp + 8
    0x41, 0x0b,                                         // +5: restore
    0x41, 0x0f, 10,                                     // +6: CFA = sp + 8 + ((11 >= 11) << 3)
    0x70 + ARCH_SP, 8, 0x3b, 0x3b, 0x2a, 0x33, 0x24, 0x22, 0x96, 0x96,
};
// clang-format on

// The word of a small stack that is taken for the return address at `offset`, or -1.
static long return_word(const uint8_t *bytes, size_t size, uintptr_t offset) {
    static const uintptr_t stack[] = {0, 1, 2, 3};
    uintptr_t index = (uintptr_t)bytes, pc = index + CODE + offset;
    struct reader code = {.low = index, .high = index + size, .confined = true};
    struct reader memory = {
        .low = (uintptr_t)stack, .high = (uintptr_t)stack + sizeof stack, .confined = true};
    struct arch_registers registers = {.value[ARCH_SP] = memory.low};
    struct fde fde;
    struct cfi_row row;
    if (!eh_frame_find(&code, index, pc, &fde) || !cfi_row_at(&fde, pc, &row))
        return -1;
    cfi_to_rule(&fde, &row);
    return cfi_apply(&fde, &row, &memory, &registers) ? (long)registers.value[ARCH_PC] : -1;
}

static void rows_follow_the_program(void **state) {
    (void)state;
    static const long expected[][2] = {{-1, -1}, {0, 0}, {1, 1},  {3, 1},  {4, 0},
                                       {5, 1},   {6, 1}, {63, 1}, {64, -1}};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        assert_int_equal(return_word(tables, sizeof tables, (uintptr_t)expected[i][0]),
                         expected[i][1]);
}

static void cut_tables_are_refused(void **state) {
    (void)state;
    for (size_t size = 0; size < sizeof tables; size++)
        assert_int_equal(return_word(tables, size, 63), -1);
}

static void damage_never_faults(void **state) {
    (void)state;
    unsigned seed = 1;
    uint8_t bytes[sizeof tables];
    for (int round = 0; round < 100000; round++) {
        memcpy(bytes, tables, sizeof tables);
        for (int i = 0; i <= round % 4; i++)
            bytes[(size_t)rand_r(&seed) % sizeof bytes] = (uint8_t)rand_r(&seed);
        return_word(bytes, sizeof bytes, 63);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_follow_the_program),
        cmocka_unit_test(cut_tables_are_refused),
        cmocka_unit_test(damage_never_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
