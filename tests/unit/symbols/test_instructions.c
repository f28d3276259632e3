// The kind of the instruction before each label of a function in this very program.
#include "symbols/instructions.h"
#include "symbols/symbols.h"

#include <link.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#ifdef __x86_64__

// Each case is followed by a label, whose address and the expected kind go into a table.
#define CASE(instructions, kind)                                                                   \
    instructions "\n9:\n.pushsection .data\n.quad 9b, " #kind "\n.popsection\n"
#define GAP ".rept 16\nnop\n.endr\n"

// clang-format off
__asm__(".pushsection .data\n.balign 8\ncases:\n.popsection\n"
        ".pushsection .text\n.type specimen, @function\nspecimen:\n"
        CASE("", 0)
        CASE("addsd %xmm1, %xmm0", 1)
        CASE("movsd (%rax), %xmm0", 1 + 8)
        CASE("movapd %xmm1, %xmm0", 0)
        CASE("xorpd %xmm1, %xmm0", 0)
        CASE("movups %xmm0, (%rax)", 8) // beside no packed arithmetic
        CASE("cvttsd2si %xmm0, %rax", 1)
        CASE("fmulp", 1)
        CASE("sqrtss (%rax), %xmm0", 1 + 16)
        CASE("idiv %rcx", 16)
        GAP
        CASE("mulps %xmm1, %xmm0", 3)
        CASE("movups %xmm0, (%rax)", 3 + 8)
        CASE("vfmadd231pd (%rax), %ymm1, %ymm0", 4 + 8)
        CASE("vdivpd %zmm2, %zmm1, %zmm0", 5 + 16)
        CASE("vfmadd231sd %xmm2, %xmm1, %xmm0", 1)
        CASE("vpminsd %ymm2, %ymm1, %ymm0", 0)
        CASE("lea 8(%rax), %rax", 0)
        CASE("nopl 0(%rax)", 0)
        CASE("mov (%rax), %rax", 8)
        CASE("call *(%rax)", 0)
        CASE("nop", 8) "rep movsl\n"
        CASE("divsd %xmm1, %xmm0", 0) // the jump below may have led here
        "1:\n"
        CASE("addsd %xmm1, %xmm0", 2)
        CASE("jne 1b", 0)
        CASE("addsd %xmm1, %xmm0", 1)
        "ret\n.size specimen, . - specimen\n.popsection\n"
        ".pushsection .data\n.quad 0, 0\n.popsection\n");
// clang-format on

extern const struct { uint64_t address, kind; } cases[];

static int take_bias(struct dl_phdr_info *program, size_t size, void *bias) {
    (void)size;
    *(uint64_t *)bias = program->dlpi_addr;
    return 1;
}

static void each_instruction_has_its_kind(void **state) {
    (void)state;
    uint64_t bias = 0;
    dl_iterate_phdr(take_bias, &bias);
    struct profile *profile = profile_new("");
    struct symbolizer *symbolizer = symbolizer_new(profile);
    struct binary *self =
        symbolizer_open(symbolizer, (struct binary_identity){.path = "/proc/self/exe"});
    struct binary *gone = symbolizer_open(symbolizer, (struct binary_identity){.path = "/gone"});
    bool decodes = instruction_before(self, cases[0].address - bias) != NO_ID;
    for (size_t i = 0; decodes && cases[i].address; i++) {
        uint32_t kind = instruction_before(self, cases[i].address - bias);
        if (kind != cases[i].kind)
            fail_msg("case %zu is of kind %u", i, kind);
    }
    assert_int_equal(instruction_before(self, cases[0].address - bias + 1), NO_ID);
    assert_int_equal(instruction_before(gone, cases[1].address - bias), NO_ID);
    symbolizer_free(symbolizer);
    profile_free(profile);
    if (!decodes)
        skip(); // a build without Zydis
}

#else

static void each_instruction_has_its_kind(void **state) {
    (void)state;
    skip();
}

#endif

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_instruction_has_its_kind)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
