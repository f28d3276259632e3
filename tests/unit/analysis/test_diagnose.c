#include "sketch.h"

#include "analysis/diagnose/diagnoses.h"
#include "formats/nprof/nprof.h"
#include "model/merge.h"

static struct note unrecorded(double seconds) {
    return (struct note){NOTE_UNRECORDED_CPU,
                         .figures = {[CPU_LEFT_OUT] = seconds, [CPU_IN_ALL] = 10}};
}

static struct profile *noted_run(void) {
    struct profile *profile = sketch_new("cpu", COLUMN_SELF, 0);
    *sketch_cell(profile, 0, 0, "ma") = 1;
    profile_warn(profile, "First.");
    profile_note(profile, unrecorded(0.5));
    profile_note(profile, (struct note){.topic = NOTE_STATIC_MPI});
    profile_note(profile, (struct note){.topic = 1000}); // of a later version
    profile_warn(profile, "Last.");
    return profile;
}

#define STATIC_MPI                                                                                 \
    "There are samples but no MPI counts: MPI is statically linked into the program, where its "   \
    "calls cannot be intercepted. Link with the shared MPI library to count them."

static void expect_warnings(struct profile *profile, const char *expected) {
    struct buffer all = {0};
    diagnose_notes(profile);
    for (size_t i = 0; i < profile->warnings.count; i++)
        buffer_printf(&all, "%s|", profile->warnings.items[i]);
    assert_string_equal(buffer_text(&all), expected);
    buffer_free(&all);
}

static void a_file_keeps_facts_in_order_and_no_advice(void **state) {
    (void)state;
    struct profile *profile = noted_run();
    expect_warnings(profile, "First.|" STATIC_MPI "|Last.|");
    struct buffer file = {0};
    struct error error;
    assert_true(nprof_encode(profile, &file, &error));
    struct profile *copy = nprof_read((const uint8_t *)file.data, file.size, &error);
    assert_true(copy && profile_validate(copy, &error));
    for (text_id id = 0; id < copy->strings.entries.count; id++)
        assert_null(strstr(text_of(copy, id), "Link with"));
    // Too small for a warning today, but there for a later threshold.
    assert_near(copy->notes.items[1].figures[CPU_LEFT_OUT], 0.5);
    expect_warnings(copy, "First.|" STATIC_MPI "|Last.|");
    buffer_free(&file);
    profile_free(copy);
    profile_free(profile);
}

static void runs_that_are_added_up_are_judged_apart_and_say_nothing_twice(void **state) {
    (void)state;
    struct profile *sum = profile_new(""), *old = noted_run(), *part = noted_run();
    struct error error;
    profile_warn(old, STATIC_MPI);
    profile_note(part, unrecorded(2));
    assert_true(profile_merge(sum, old, false, &error) && profile_merge(sum, part, false, &error));
    expect_warnings(sum, "First.|" STATIC_MPI "|Last.|2.00 s of the run's 10.0 s of CPU time is "
                         "in no row: it went to starting and ending processes, or to programs that "
                         "were not recorded, such as static ones.|");
    profile_free(sum);
    profile_free(old);
    profile_free(part);
}

static void a_late_rank_has_its_place_and_seconds(void **state) {
    (void)state;
    struct profile *profile = sketch_new("cpu", COLUMN_SELF, 0);
    *sketch_cell(profile, 0, 0, "ma") = 10;
    *sketch_cell(profile, 0, 0, "mb") = 10;
    *sketch_cell(profile, 1, 0, "ma") = 10;
    *sketch_cell(profile, 1, 0, "mb") = 30;
    struct balance balance;
    struct error error;
    assert_true(balance_of(&balance, profile, &(struct selection){0}, &error));
    struct inquiry inquiry = {.balance = &balance, .texts = &balance.texts};
    diagnose(&inquiry, OF_BALANCE);
    const struct finding *first = inquiry.found.items;
    assert_string_equal(first->kind, "late-rank");
    assert_string_equal(first->place.name, "b");
    assert_near(first->rank, 1);
    assert_near(first->seconds, 10);
    assert_null(finding_of_kind(&inquiry, "balance"));
    VECTOR_FREE(inquiry.found);
    balance_free(&balance);
    profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_keeps_facts_in_order_and_no_advice),
        cmocka_unit_test(runs_that_are_added_up_are_judged_apart_and_say_nothing_twice),
        cmocka_unit_test(a_late_rank_has_its_place_and_seconds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
