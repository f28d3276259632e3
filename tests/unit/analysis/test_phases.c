// The detector of changes, on made-up programs that are sampled with seeded noise.
#include "sketch.h"

#include "analysis/timeline/phases.h"

enum {
    BINS = 200,
    NAMES = 4,
    SEEDS = 20,
};

// Gives what each name costs at a place in the run, from 0 to 1.
typedef void program(double place, double costs[NAMES]);

static double uniform(unsigned *seed) {
    return rand_r(seed) / (RAND_MAX + 1.0);
}

// With `loaded`, bins get only some of their samples, and more in the second half.
static struct phasing sample(program *costs_at, int samples, unsigned seed, bool loaded) {
    double seconds[BINS * NAMES] = {0}, wholes[BINS] = {0};
    for (int bin = 0; bin < BINS; bin++) {
        int count =
            loaded ? (int)(samples * uniform(&seed) * (bin < BINS / 2 ? 0.3 : 0.4)) : samples;
        for (int i = 0; i < count; i++) {
            double costs[NAMES] = {0};
            costs_at((bin + uniform(&seed)) / BINS, costs);
            double left = uniform(&seed) * (costs[0] + costs[1] + costs[2] + costs[3]);
            int name = 0;
            for (; name < NAMES - 1 && left >= costs[name]; name++)
                left -= costs[name];
            seconds[bin * NAMES + name] += 0.001;
            wholes[bin] += 0.001;
        }
    }
    return phasing_of(&(struct shares){BINS, NAMES, seconds, wholes, 0.001});
}

static void steady(double place, double costs[NAMES]) {
    (void)place;
    costs[0] = 3;
    costs[1] = 1;
}

static void with_start_and_end(double place, double costs[NAMES]) {
    if (place < 0.15 || place > 0.88)
        costs[place < 0.15 ? 2 : 3] = 1;
    else
        steady(place, costs);
}

static void long_steps(double place, double costs[NAMES]) {
    costs[fmod(place * 5.3, 1) < 0.6] = 1;
}

static void with_checkpoints(double place, double costs[NAMES]) {
    if (fmod(place * 4.2, 1) > 0.85)
        costs[2] = 1;
    else
        steady(place, costs);
}

static void slows_down(double place, double costs[NAMES]) {
    costs[0] = 3;
    costs[1] = place < 0.267 ? 1 : 8;
}

static void slows_down_with_checkpoints(double place, double costs[NAMES]) {
    if (fmod(place * 10, 1) > 0.9)
        costs[2] = 1;
    else
        slows_down(place, costs);
}

static void slows_midway_with_blips(double place, double costs[NAMES]) {
    if (fmod(place * 4.2, 1) > 0.94)
        costs[2] = 1;
    else
        slows_down(place < 0.5 ? 0 : 1, costs);
}

static void speeds_up(double place, double costs[NAMES]) {
    costs[0] = costs[2] = 2;
    costs[1] = place < 0.5 ? 8 : 1;
}

// A step takes 10% longer at the end.
static void drifts(double place, double costs[NAMES]) {
    costs[0] = 3;
    costs[1] = 1 + 0.4 * place;
}

static void drifts_far(double place, double costs[NAMES]) {
    costs[0] = 3;
    costs[1] = sqrt(16 + 105 * place) - 3; // evenly from step to step, from 1 to 8
}

static void three_jobs(double place, double costs[NAMES]) {
    costs[(int)(3 * place)] = 9;
    costs[3] = 1;
}

static void steady_programs_do_not_change(void **state) {
    (void)state;
    program *const programs[] = {steady, with_start_and_end, long_steps, with_checkpoints};
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        for (unsigned seed = 1; seed <= SEEDS; seed++) {
            AUTO(phasing_free)
            struct phasing found = sample(programs[i], seed % 4 < 2 ? 8 : 64, seed, seed % 2);
            if (found.shifts.count)
                fail_msg("program %zu changes with seed %u", i, seed);
        }
}

static void a_sudden_change_is_placed_within_a_bin(void **state) {
    (void)state;
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        AUTO(phasing_free) struct phasing found = sample(slows_down, 32, seed, false);
        assert_int_equal(found.shifts.count, 1);
        const struct shift *shift = found.shifts.items;
        assert_int_equal(shift->kind, SHIFT_SUDDEN);
        assert_int_equal(shift->name, 1);
        assert_in_range(shift->bins.first, 53, 54);
        assert_float_equal(shift->before, 0.25, 0.04);
        assert_float_equal(shift->after, 8.0 / 11, 0.04);
        assert_float_equal(shift->lost, 7.0 / 11, 0.04);
    }
}

static void checkpoints_do_not_hide_a_change(void **state) {
    (void)state;
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        AUTO(phasing_free)
        struct phasing found = sample(slows_down_with_checkpoints, 32, seed, false);
        assert_int_equal(found.shifts.count, 1);
        assert_int_equal(found.shifts.items->name, 1);
        assert_true(found.shifts.items->lost > 0.45);
    }
}

// Checkpoints raise the price of a cut, and few samples cannot pay it.
static void a_step_in_few_samples_is_no_drift(void **state) {
    (void)state;
    int sudden = 0;
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        AUTO(phasing_free) struct phasing found = sample(slows_midway_with_blips, 3, seed, false);
        for (size_t i = 0; i < found.shifts.count; i++) {
            assert_int_not_equal(found.shifts.items[i].kind, SHIFT_DRIFT);
            sudden += found.shifts.items[i].kind == SHIFT_SUDDEN;
        }
    }
    assert_int_equal(sudden, SEEDS);
}

static void what_gets_cheaper_is_named_and_no_slowdown(void **state) {
    (void)state;
    AUTO(phasing_free) struct phasing found = sample(speeds_up, 32, 1, false);
    assert_int_equal(found.shifts.count, 1);
    assert_int_equal(found.shifts.items->name, 1);
    assert_true(found.shifts.items->lost == 0);
}

static void a_drift_is_one_change(void **state) {
    (void)state;
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        AUTO(phasing_free) struct phasing slight = sample(drifts, 250, seed, false);
        AUTO(phasing_free) struct phasing far = sample(drifts_far, 250, seed, false);
        assert_int_equal(slight.shifts.count, 1);
        assert_int_equal(slight.shifts.items->kind, SHIFT_DRIFT);
        assert_int_equal(slight.shifts.items->name, 1);
        assert_float_equal(slight.shifts.items->lost, 0.2 / 4.2, 0.015);
        assert_int_equal(far.shifts.count, 1);
        assert_int_equal(far.shifts.items->kind, SHIFT_DRIFT);
        assert_float_equal(far.shifts.items->lost, 3.5 / 7.5, 0.15 * 3.5 / 7.5);
    }
}

static void successive_jobs_are_phases(void **state) {
    (void)state;
    AUTO(phasing_free) struct phasing found = sample(three_jobs, 32, 1, false);
    assert_int_equal(found.phases.count, 3);
    assert_int_equal(found.shifts.count, 2);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(found.phases.items[i].leader, i);
        assert_int_equal(found.shifts.items[i].kind, SHIFT_PHASE);
        assert_int_equal(found.shifts.items[i].name, i + 1);
        assert_true(found.shifts.items[i].lost == 0);
    }
}

// The sampler meets only the first name for half of a short run, as when they have one period.
static void a_loop_in_step_with_the_sampler_is_no_change(void **state) {
    (void)state;
    double seconds[BINS][2] = {0}, wholes[BINS];
    for (int bin = 0; bin < BINS; bin++)
        wholes[bin] = seconds[bin][bin >= BINS / 2 && bin % 4 == 0] = 0.004;
    struct shares shares = {BINS, 2, (const double *)seconds, wholes, .sample = 0.005};
    AUTO(phasing_free) struct phasing few = phasing_of(&shares);
    shares.sample /= 20;
    AUTO(phasing_free) struct phasing many = phasing_of(&shares);
    assert_int_equal(few.shifts.count, 0);
    assert_int_equal(many.shifts.count, 1);
}

static void empty_bins_show_nothing(void **state) {
    (void)state;
    AUTO(phasing_free) struct phasing found = sample(slows_down, 0, 1, false);
    assert_int_equal(found.phases.count + found.shifts.count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steady_programs_do_not_change),
        cmocka_unit_test(a_sudden_change_is_placed_within_a_bin),
        cmocka_unit_test(checkpoints_do_not_hide_a_change),
        cmocka_unit_test(a_step_in_few_samples_is_no_drift),
        cmocka_unit_test(what_gets_cheaper_is_named_and_no_slowdown),
        cmocka_unit_test(a_drift_is_one_change),
        cmocka_unit_test(successive_jobs_are_phases),
        cmocka_unit_test(a_loop_in_step_with_the_sampler_is_no_change),
        cmocka_unit_test(empty_bins_show_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
