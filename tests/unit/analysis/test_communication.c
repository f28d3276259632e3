#include "sketch.h"

#include "analysis/diagnose/diagnoses.h"

// Four level ranks, which are in MPI for so many of their 10 seconds.
static struct balance exchanging(double in_mpi, double sends, double size) {
    return (struct balance){.times = {.ranks.count = 4, .unit = UNIT_SECONDS},
                            .wall = 10,
                            .mean_useful = 10 - in_mpi,
                            .max_useful = 10 - in_mpi,
                            .communication_efficiency = 1 - in_mpi / 10,
                            .lateness.known = true,
                            .meetings = {.call = "MPI_Sendrecv",
                                         .caller = "halo",
                                         .seconds = in_mpi,
                                         .calls = sends,
                                         .bytes = sends * size,
                                         .most_transfer = sends * (1e-4 + size / 5e7),
                                         .in_all = in_mpi,
                                         .sends = sends,
                                         .usual_size = size}};
}

// Without seconds a finding is a remark, and no diagnosis.
static void expect(struct balance balance, double seconds, const char *words) {
    AUTO(listing_free) struct listing texts = {0};
    struct inquiry inquiry = {.balance = &balance, .texts = &texts, .kind = "communication"};
    find_communication(&inquiry);
    assert_int_equal(inquiry.found.count, words != NULL);
    for (size_t i = 0; words && i < inquiry.found.count; i++) {
        const struct finding *finding = &inquiry.found.items[i];
        assert_non_null(strstr(finding_in_words(&inquiry, finding), words));
        assert_near(fmax(finding->seconds, 0), seconds);
    }
    VECTOR_FREE(inquiry.found);
}

static void the_advice_follows_the_sizes(void **state) {
    (void)state;
    expect(exchanging(6, 3e6, 8), 6, "3,000,000 messages, nearly all of 8 B or less. Gather");
    expect(exchanging(6, 3e3, 1 << 22), 6, "(3,000 calls). Send less data");
    struct balance reducing = exchanging(6, 3e6, 8);
    reducing.meetings.in_collectives = 5;
    expect(reducing, 6, "The calls are many and short");
}

static void small_messages_that_cost_little_are_no_fault(void **state) {
    (void)state;
    expect(exchanging(1, 1e6, 8), 0, NULL);
}

static void late_ranks_and_busy_cores_are_not_put_down_to_messages(void **state) {
    (void)state;
    struct balance balance = exchanging(6, 3e6, 8);
    balance.lateness.late = 1;
    expect(balance, 5, "Gather");
    balance.lateness.late = 5;
    expect(balance, 0, "in halo");
    balance.lateness.late = 0;
    balance.without_core = 2;
    expect(balance, 0, "waited for a core");
}

static bool suspects_turns(double late) {
    struct balance balance = exchanging(6, 3e6, 8);
    balance.late_rank = NAN;
    balance.lateness.late = late;
    AUTO(listing_free) struct listing texts = {0};
    struct inquiry inquiry = {.balance = &balance, .texts = &texts, .kind = "balance"};
    find_balance(&inquiry);
    assert_int_equal(inquiry.found.count, 1);
    bool suspects = strstr(inquiry.found.items[0].text, "late in turns");
    VECTOR_FREE(inquiry.found);
    return suspects;
}

static void ranks_seen_to_move_data_are_not_suspected_of_turns(void **state) {
    (void)state;
    assert_false(suspects_turns(1));
    assert_true(suspects_turns(5));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_advice_follows_the_sizes),
        cmocka_unit_test(ranks_seen_to_move_data_are_not_suspected_of_turns),
        cmocka_unit_test(small_messages_that_cost_little_are_no_fault),
        cmocka_unit_test(late_ranks_and_busy_cores_are_not_put_down_to_messages)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
