// AArch64's stubs, calls and addresses, as its assembler and linker write them.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "symbols/arch/processor.h"

#define SPAN(words, address) ((struct code_span){(const uint8_t *)(words), sizeof(words), address})

static void each_instruction_of_a_stub_gives_its_slot(void **state) {
    (void)state;
    static const uint32_t plt[] = {
        // adrp x16, 0x20000; ldr x17, [x16, 8]; add x16, x16, 8; br x17
        0x90000110, 0xf9400611, 0x91002210, 0xd61f0220,
        // bti c; adrp x16, 0x20000; ldr x17, [x16, 16]; add x16, x16, 16; autia1716; br x17
        0xd503245f, 0x90000110, 0xf9400a11, 0x91004210, 0xd503219f, 0xd61f0220};
    const GElf_Shdr header = {0};
    for (uint64_t offset = 0; offset < sizeof plt + 8; offset++)
        assert_int_equal(processor_aarch64.slot_of_stub(SPAN(plt, 0x600), &header, 0x600 + offset),
                         offset < 16           ? 0x20008
                         : offset < sizeof plt ? 0x20010
                                               : 0);
}

static void only_a_direct_call_has_a_target(void **state) {
    (void)state;
    static const uint32_t back[] = {0x97fffffe}, on[] = {0x94000004}, jump[] = {0x14000004};
    assert_int_equal(processor_aarch64.call_target(SPAN(back, 0x1000)), 0xff8);
    assert_int_equal(processor_aarch64.call_target(SPAN(on, 0x1000)), 0x1010);
    assert_int_equal(processor_aarch64.call_target(SPAN(jump, 0x1000)), 0);
    assert_int_equal(processor_aarch64.call_target(SPAN(on, 0x1001)), 0);
}

static void addresses_are_taken_in_one_step_or_two(void **state) {
    (void)state;
    // adrp x0, 0; adr x1, .+8; add x0, x0, 0x7a0; add x2, x2, 0x7b0
    static const uint32_t code[] = {0x90000000, 0x10000041, 0x911e8000, 0x911ec042};
    assert_true(processor_aarch64.takes_address(SPAN(code, 0x800), 0x7a0));
    assert_true(processor_aarch64.takes_address(SPAN(code, 0x800), 0x80c));
    assert_false(processor_aarch64.takes_address(SPAN(code, 0x800), 0x7b0));
    assert_false(processor_aarch64.takes_address(SPAN(code, 0x800), 0x17a0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_instruction_of_a_stub_gives_its_slot),
        cmocka_unit_test(only_a_direct_call_has_a_target),
        cmocka_unit_test(addresses_are_taken_in_one_step_or_two),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
