#include "model_checks.h"

#include "model/merge.h"

static struct error error;

// Frees both parts. NULL if they cannot be added.
static struct profile *merged(struct profile *a, struct profile *b, bool as_ranks) {
    struct profile *sum = profile_new("");
    bool ok = profile_merge(sum, a, as_ranks, &error) && profile_merge(sum, b, as_ranks, &error);
    profile_free(a);
    profile_free(b);
    if (!ok) {
        profile_free(sum);
        return NULL;
    }
    assert_true(profile_validate(sum, &error));
    return sum;
}

static void adds_amounts_and_converts_scales(void **state) {
    (void)state;
    struct profile *parts[] = {small_profile("f", 0.5, 3), small_profile("f", 2, 1)};
    for (size_t i = 0; i < 2; i++) {
        profile_set_counter(parts[i], COUNTER_RATE_ASKED, "Hz", 250);
        profile_set_counter(parts[i], COUNTER_PROCESSES, "count", 3);
    }
    *table_cell(parts[1]->tables.items[0], 0, 1) = 1;
    table_column(parts[1]->tables.items[0], 0, COLUMN_CALLS);
    struct profile *sum = merged(parts[0], parts[1], false);
    assert_int_equal(sum->threads.count, 1);
    assert_true(table_cell(sum->tables.items[0], 0, 2)[0] == 7);
    assert_true(isnan(table_cell(sum->tables.items[0], 0, 2)[1]));
    assert_true(sum->ranks.items[0].wall == 4 && isnan(sum->ranks.items[0].cpu));
    assert_true(profile_counter(sum, COUNTER_RATE_ASKED) == 250);
    assert_true(profile_counter(sum, COUNTER_PROCESSES) == 6);
    profile_free(sum);
}

static void makes_ranks_in_order(void **state) {
    (void)state;
    struct profile *sum = merged(small_profile("f", 1, 3), small_profile("g", 1, 4), true);
    assert_int_equal(sum->ranks.items[1].number, 1);
    assert_true(*table_cell(sum->tables.items[0], 0, 2) == 3);
    assert_true(*table_cell(sum->tables.items[0], 1, 3) == 4);
    assert_null(merged(sum, small_profile("f", 1, 1), true));
    assert_says(&error, "2 ranks already");
}

static struct profile *summary(double mean) {
    struct profile *profile = small_profile("f", 1, mean);
    struct table *table = profile->tables.items[0];
    table->series.items[0].kind = SERIES_MEAN;
    table->series.items[0].thread = NO_ID;
    *table_cell(table, table_series(table, SERIES_MAX, NO_ID), 2) = mean + 1;
    return profile;
}

static void adds_means_and_forgets_extremes(void **state) {
    (void)state;
    struct profile *sum = merged(summary(2), summary(3), false);
    assert_true(*table_cell(sum->tables.items[0], 0, 2) == 5);
    assert_true(isnan(*table_cell(sum->tables.items[0], 0, 1)));
    assert_int_equal(sum->tables.items[0]->series.items[1].nodes.count, 0);
    assert_null(merged(sum, small_profile("f", 1, 1), false));
    assert_says(&error, "only a summary");
}

static void refuses_other_units_and_shapes(void **state) {
    (void)state;
    struct profile *other = small_profile("f", 1, 1);
    other->metrics.items[0].unit_name = profile_text(other, "bytes");
    assert_null(merged(small_profile("f", 1, 1), other, false));
    assert_says(&error, "is in bytes here, and in seconds");
    other = small_profile("f", 1, 1);
    other->tables.items[0]->shape = SHAPE_GRAPH;
    assert_null(merged(small_profile("f", 1, 1), other, false));
    assert_says(&error, "call graph here, and a call tree");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(adds_amounts_and_converts_scales),
        cmocka_unit_test(makes_ranks_in_order),
        cmocka_unit_test(adds_means_and_forgets_extremes),
        cmocka_unit_test(refuses_other_units_and_shapes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
