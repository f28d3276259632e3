// cmocka with the headers that it needs first, and a small profile to start tests from.
#ifndef NESTPROF_TESTS_MODEL_CHECKS_H
#define NESTPROF_TESTS_MODEL_CHECKS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail // base/error.h has its own

#include "model/profile.h"

#include <math.h>
#include <string.h>

static inline void assert_says(const struct error *error, const char *words) {
    if (!strstr(error->message, words))
        assert_string_equal(error->message, words);
}

// One rank and thread, with main (node 1) calling `leaf` (node 2), which has `value` of "cpu".
static inline struct profile *small_profile(const char *leaf, double scale, double value) {
    struct profile *profile = profile_new("test");
    uint32_t thread =
        profile_add_thread(profile, (struct thread){.rank = profile_add_rank(profile, 0)});
    profile->ranks.items[0].wall = 2;
    struct table *table = profile_add_table(profile, SHAPE_TREE);
    table_column(table, profile_metric(profile, "cpu", MEANING_CPU_TIME, UNIT_SECONDS, scale, 0),
                 COLUMN_SELF);
    uint32_t node = table_child(table, 0, profile_named_frame(profile, KIND_FUNCTION, "main"));
    node = table_child(table, node, profile_named_frame(profile, KIND_FUNCTION, leaf));
    *table_cell(table, table_series(table, SERIES_THREAD, thread), node) = value;
    return profile;
}

#endif
