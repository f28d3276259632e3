// The table of live blocks, and the filter that every free asks first.
#include "runtime/core/process.h"
#include "runtime/core/settings.h"
#include "runtime/sources/heap/blocks.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define HEAP UINT64_C(0x55aa00000000)

enum {
    ADDRESSES = 6000,
    SHARING = 3 // addresses for each bit of the filter
};

struct settings settings;
struct process this_process;

static uintptr_t address_of(size_t i) {
    uintptr_t grain = (HEAP >> BLOCKS_GRAIN_BITS) + 3 * (i / SHARING);
    if (i % SHARING == 2)
        grain ^= UINT64_C(1) << BLOCKS_FILTER_BITS | 1;
    return grain << BLOCKS_GRAIN_BITS | (i % SHARING == 1 ? 8 : 0);
}

static void a_bit_is_set_while_any_block_has_it(void **state) {
    (void)state;
    static bool held[ADDRESSES];
    assert_true(blocks_prepare());
    for (int turn = 0; turn < 20 * ADDRESSES; turn++) {
        size_t i = picker_random() % ADDRESSES, first = i - i % SHARING;
        struct block *block = blocks_find(address_of(i));
        assert_int_equal(block != NULL, held[i]);
        if (block)
            blocks_remove(block);
        else
            blocks_add(&(struct block){.address = address_of(i)});
        held[i] = !held[i];
        for (size_t j = first; j < first + SHARING; j++)
            assert_int_equal(blocks_may_hold(address_of(j)),
                             held[first] || held[first + 1] || held[first + 2]);
    }
    blocks_clear();
}

static void ignore(const struct block *block, uint64_t weight) {
    (void)block, (void)weight;
}

static void thinning_leaves_the_bits_of_those_that_stay(void **state) {
    (void)state;
    assert_true(blocks_prepare());
    for (size_t i = 0; i < ADDRESSES; i += SHARING)
        blocks_add(&(struct block){.address = address_of(i), .pick.weight = 1000});
    blocks_thin(ignore);
    size_t kept = 0;
    for (size_t i = 0; i < ADDRESSES; i += SHARING) {
        bool stays = blocks_find(address_of(i));
        assert_int_equal(blocks_may_hold(address_of(i)), stays);
        kept += stays;
    }
    assert_in_range(kept, ADDRESSES / SHARING / 3, 2 * ADDRESSES / SHARING / 3);
    blocks_clear();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bit_is_set_while_any_block_has_it),
        cmocka_unit_test(thinning_leaves_the_bits_of_those_that_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
