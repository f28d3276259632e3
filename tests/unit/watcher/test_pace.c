#include "sketch.h"

#include "watcher/pace.h"

#include <math.h>

#define SECOND 1e9

struct watching {
    double longest_pause, cpu;
};

// Each look sees a new wait. The one after half a second also gets to know a job's libraries.
static struct watching watch(double seconds, double look_cost, double start_up_cost) {
    struct pace pace = pace_begin(0, 0);
    struct watching seen = {0};
    for (double now = 0; now < seconds * SECOND;) {
        seen.cpu += look_cost;
        if (now > SECOND / 2) {
            seen.cpu += start_up_cost;
            start_up_cost = 0;
        }
        double pause = (double)pace_next(&pace, (uint64_t)now, (uint64_t)seen.cpu,
                                         (struct look_result){.saw_new_wait = true});
        if (now > 2 * SECOND)
            seen.longest_pause = fmax(seen.longest_pause, pause);
        now += pause;
    }
    return seen;
}

static void a_costly_start_does_not_make_looks_rare(void **state) {
    (void)state;
    assert_true(watch(4, 3e5, 2e7).longest_pause < 0.05 * 4 * SECOND);
}

static void a_long_run_keeps_to_its_share(void **state) {
    (void)state;
    assert_true(watch(600, 3e5, 2e7).cpu < 0.0022 * 600 * SECOND);
}

static void costly_looks_stay_rare_in_a_young_run(void **state) {
    (void)state;
    const double cost = 5e6;
    assert_true(watch(10, cost, 0).cpu < 64 * cost);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_costly_start_does_not_make_looks_rare),
        cmocka_unit_test(a_long_run_keeps_to_its_share),
        cmocka_unit_test(costly_looks_stay_rare_in_a_young_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
