#include "sketch.h"

#include "rundir/tables/wake_ups.h"

static void assert_divided(const struct watched_wait *wait, double blocked, double waking) {
    assert_float_equal(wait->blocked, blocked, 1e-3);
    assert_float_equal(wait->waking, waking, 1e-3);
}

static void a_long_sleep_keeps_its_length(void **state) {
    (void)state;
    // The watcher sees the writes too often, too seldom, or just right.
    const double writes[] = {2500, 400, 1000};
    for (size_t i = 0; i < COUNT_OF(writes); i++) {
        struct watched_wait waits[] = {{.seen = 3300, .looks = 5},
                                       {.seen = writes[i], .looks = 4, .in_gaps = 3000}};
        divide_among_waits(waits, 2, (struct time_off_cpu){4000, 2000, .in_long_gaps = 3000});
        assert_divided(&waits[0], 3000, 0);
        assert_divided(&waits[1], 1000, 2000);
    }
}

static void brief_waits_in_turn_share_as_they_were_seen(void **state) {
    (void)state;
    // Samples meet only the second, which uses the CPU.
    struct watched_wait waits[] = {{.seen = 900, .looks = 90},
                                   {.seen = 300, .looks = 30, .in_gaps = 1400}};
    divide_among_waits(waits, 2, (struct time_off_cpu){1000, 400, .in_long_gaps = 0});
    assert_divided(&waits[0], 750, 300);
    assert_divided(&waits[1], 250, 100);
}

static void a_trifle_does_not_take_the_wake_ups_of_a_loop_that_hardly_runs(void **state) {
    (void)state;
    struct watched_wait waits[] = {{.seen = 990, .looks = 99},
                                   {.seen = 10, .looks = 1, .in_gaps = 10}};
    divide_among_waits(waits, 2, (struct time_off_cpu){1000, 1000, .in_long_gaps = 1900});
    assert_true(waits[1].blocked + waits[1].waking < 40);
    assert_float_equal(waits[0].blocked + waits[1].blocked, 1000, 1e-3);
    assert_float_equal(waits[0].waking + waits[1].waking, 1000, 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_sleep_keeps_its_length),
        cmocka_unit_test(brief_waits_in_turn_share_as_they_were_seen),
        cmocka_unit_test(a_trifle_does_not_take_the_wake_ups_of_a_loop_that_hardly_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
