#include "sketch.h"

#include "analysis/diagnose/diagnoses.h"

// Two ranks over 10 s, of which the mean one waits for the other all the time that it is in MPI.
static struct balance two_ranks(double mean_useful, double max_useful, double in_meetings) {
    static struct rank_time ranks[] = {{.rank = 0}, {.rank = 1}};
    static struct lead_thread leads[2];
    static struct late_wait wait = {"solve", "MPI_Recv", "/src/a.c", 7, 4, 1, 0, .links = 1};
    double lead = max_useful - mean_useful, late = 10 - mean_useful;
    return (struct balance){.times = {.ranks = {ranks, 2, 2}, .unit = UNIT_SECONDS, .leads = leads},
                            .wall = 10,
                            .mean_useful = mean_useful,
                            .max_useful = max_useful,
                            .communication_efficiency = max_useful / 10,
                            .parallel_efficiency = NAN,
                            .recoverable = lead,
                            .late_rank = lead > 0 ? 0 : NAN,
                            .lead = {[PART_COMPUTE] = lead},
                            .lateness = {.known = true,
                                         .in_mpi = late,
                                         .late = late,
                                         .in_meetings = in_meetings,
                                         .least_for_peers = late - in_meetings,
                                         .most_for_peers = late - in_meetings,
                                         .rows = {&wait, 1, 1}}};
}

static void expect_claims(const struct balance *balance, const char *expected) {
    AUTO(listing_free) struct listing texts = {0};
    AUTO(buffer_free) struct buffer claims = {0};
    struct inquiry inquiry = {.balance = balance, .texts = &texts};
    diagnose(&inquiry, OF_BALANCE);
    for (size_t i = 0; i < inquiry.found.count; i++) {
        const struct finding *finding = &inquiry.found.items[i];
        if (finding->seconds > 0)
            buffer_printf(&claims, "%s %.1f %s;", finding->kind, finding->seconds,
                          finding->place.name ?: "-");
    }
    assert_string_equal(buffer_text(&claims), expected);
    VECTOR_FREE(inquiry.found);
}

static void turns_take_over_a_small_lead_and_leave_a_large_one(void **state) {
    (void)state;
    struct balance balance = two_ranks(6, 6.6, 4);
    expect_claims(&balance, "moving-imbalance 4.0 solve;");
    balance = two_ranks(5, 8, 5);
    expect_claims(&balance, "late-rank 3.0 -;moving-imbalance 2.0 solve;");
    balance = two_ranks(6, 9.9, 4);
    expect_claims(&balance, "late-rank 3.9 -;");
}

static void a_small_loss_needs_a_function_that_explains_it(void **state) {
    (void)state;
    struct balance balance = two_ranks(9, 9, 1);
    balance.lateness.extra_work = (struct cause){{.name = "step"}, .excess = 1, .total = 10};
    expect_claims(&balance, "");
    balance.lateness.extra_work = (struct cause){{.name = "regrid"}, .excess = 1, .total = 2};
    expect_claims(&balance, "moving-imbalance 1.0 regrid;");
}

static void on_a_crowded_machine_only_uneven_samples_count(void **state) {
    (void)state;
    struct balance balance = two_ranks(6, 6, 4);
    balance.without_core = 3;
    balance.communication_efficiency = 1; // that diagnosis is not at issue
    balance.lateness.work = 4;
    balance.lateness.work_in_turns = 0.6;
    expect_claims(&balance, "");
    balance.lateness.work_in_turns = 2;
    expect_claims(&balance, "moving-imbalance 2.0 solve;");
}

static void a_pipeline_is_told_from_turns_between_neighbours(void **state) {
    (void)state;
    struct balance balance = two_ranks(6, 6, 0);
    expect_claims(&balance, "moving-imbalance 4.0 solve;");
    balance = two_ranks(6, 6, 2);
    balance.lateness.least_for_peers = 0;
    balance.lateness.passed_on = 2;
    expect_claims(&balance, "serialised-ranks 4.0 solve;");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(turns_take_over_a_small_lead_and_leave_a_large_one),
        cmocka_unit_test(a_small_loss_needs_a_function_that_explains_it),
        cmocka_unit_test(on_a_crowded_machine_only_uneven_samples_count),
        cmocka_unit_test(a_pipeline_is_told_from_turns_between_neighbours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
