#include "model_checks.h"

#include "formats/nprof/nprof.h"
#include "model/merge.h"
#include "model/timeline.h"

static struct error error;

static const struct time_bin bins[] = {{0, 1000, 0, NAN, 64, 3}, {1000, 1500, 200, 8, 64, 1}};

// Both bins have time in `leaf`.
static struct profile *timed_profile(const char *leaf) {
    struct profile *profile = small_profile(leaf, 1, 1);
    table_column(profile->tables.items[0], 0, COLUMN_SAMPLES);
    extras_add(profile, &time_bins, 0, bins, COUNT_OF(bins));
    extras_add(profile, &time_entries, 0, (struct time_entry[]){{0, 0, 2, 900}, {1, 0, 2, 0.5}}, 2);
    return profile;
}

static void assert_timed(const struct profile *profile, uint32_t rank, const char *leaf) {
    struct rank_timeline timeline = timeline_of_rank(profile, rank);
    assert_int_equal(timeline.bin_count, 2);
    assert_int_equal(timeline.entry_count, 2);
    assert_true(isnan(timeline.bins[0].heap_kib) && timeline.bins[1].paused_us == 200);
    struct time_entry last = timeline.entries[1];
    uint32_t frame = extras_sample_table(profile)->nodes.items[last.node].frame;
    assert_string_equal(text_of(profile, function_of(profile, frame)->name), leaf);
    assert_true(last.bin == 1 && last.thread == rank && last.us == 0.5);
}

static void add_to(struct profile *sum, struct profile *part, bool as_rank) {
    assert_true(profile_merge(sum, part, as_rank, &error) && profile_validate(sum, &error));
    profile_free(part);
}

static void references_follow_a_merge_and_a_file(void **state) {
    (void)state;
    struct profile *sum = profile_new("");
    for (uint32_t rank = 0; rank < 40; rank++)
        add_to(sum, rank / 16 == 1 ? small_profile("h", 1, 1) : timed_profile(rank ? "g" : "f"),
               true);
    AUTO(buffer_free) struct buffer file = {0};
    assert_true(nprof_encode(sum, &file, &error));
    struct profile *both[] = {sum, nprof_read((const uint8_t *)file.data, file.size, &error)};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        assert_true(profile_validate(both[i], &error));
        assert_timed(both[i], 0, "f");
        assert_timed(both[i], 39, "g");
        assert_int_equal(timeline_of_rank(both[i], 16).bin_count, 0);
        profile_free(both[i]);
    }
}

static void a_sum_of_runs_has_no_time_axis(void **state) {
    (void)state;
    struct profile *sum = profile_new("");
    for (size_t runs = 1; runs <= 3; runs++) {
        add_to(sum, timed_profile("f"), false);
        assert_int_equal(profile_has_timeline(sum), runs == 1);
        assert_int_equal(timeline_of_rank(sum, 0).bin_count, runs == 1 ? 2 : 0);
    }
    profile_free(sum);
}

static void assert_refused(const struct extra_kind *kind, uint32_t rank, const void *record,
                           const char *words) {
    struct profile *profile = timed_profile("f");
    extras_add(profile, kind, rank, record, 1);
    assert_false(profile_validate(profile, &error));
    assert_says(&error, words);
    profile_free(profile);
}

static void the_validator_refuses_bad_records(void **state) {
    (void)state;
    assert_refused(&time_entries, 0, &(struct time_entry){1, 0, 3, 1}, "does not exist");
    assert_refused(&time_entries, 0, &(struct time_entry){1, 1, 2, 1}, "does not exist");
    assert_refused(&time_entries, 0, &(struct time_entry){1, 0, 2, INFINITY}, "infinite");
    assert_refused(&time_entries, 0, &(struct time_entry){0, 0, 2, 1}, "order of their bins");
    assert_refused(&time_bins, 0, &bins[1], "do not follow each other");
    assert_refused(&time_bins, 1, &bins[0], "the rank does not exist");
}

static void an_entry_outside_the_bins_is_not_served(void **state) {
    (void)state;
    struct profile *profile = timed_profile("f");
    extras_add(profile, &time_entries, 0, &(struct time_entry){2, 0, 2, 1}, 1);
    assert_int_equal(timeline_of_rank(profile, 0).entry_count, 0);
    profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(references_follow_a_merge_and_a_file),
        cmocka_unit_test(a_sum_of_runs_has_no_time_axis),
        cmocka_unit_test(the_validator_refuses_bad_records),
        cmocka_unit_test(an_entry_outside_the_bins_is_not_served),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
