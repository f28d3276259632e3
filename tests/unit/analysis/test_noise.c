#include "sketch.h"

#include "analysis/compare/noise.h"

static double normal(unsigned *seed) {
    double sum = 0;
    for (int i = 0; i < 12; i++)
        sum += rand_r(seed) / (double)RAND_MAX;
    return sum - 6;
}

// Of 2,000 comparisons of three runs with three, the share that shows a significant rise of over
// 5%.
static double share_tripped(double rise, double spread) {
    unsigned seed = 7;
    int tripped = 0;
    for (int trial = 0; trial < 2000; trial++) {
        double runs[6];
        for (int i = 0; i < 6; i++)
            runs[i] = (i < 3 ? 1 : 1 + rise) * (1 + spread * normal(&seed));
        struct side old = {runs, 3, 0}, new = {runs + 3, 3, 0};
        double delta = side_mean(new) - side_mean(old);
        tripped += delta > noise_between(old, new, false) && delta > 0.05 * side_mean(old);
    }
    return tripped / 2000.0;
}

static void unchanged_runs_seldom_trip_however_noisy(void **state) {
    (void)state;
    assert_true(share_tripped(0, 0.01) == 0);
    assert_true(share_tripped(0, 0.05) < 0.04);
    assert_true(share_tripped(0, 0.2) < 0.04);
}

static void a_regression_trips(void **state) {
    (void)state;
    assert_true(share_tripped(0.2, 0.02) == 1);
    assert_true(share_tripped(0.2, 0.04) > 0.97);
}

static void single_runs_use_sampling_error_and_counts_are_exact(void **state) {
    (void)state;
    double zero = 0, hundred = 100;
    assert_near(noise_between((struct side){&zero, 1, 9}, (struct side){&zero, 1, 16}, false), 15);
    struct side count = {&hundred, 1, 0};
    assert_near(noise_between(count, count, true), 0);
    assert_near(noise_between(count, count, false), 6 * sqrt(2));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unchanged_runs_seldom_trip_however_noisy),
        cmocka_unit_test(a_regression_trips),
        cmocka_unit_test(single_runs_use_sampling_error_and_counts_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
