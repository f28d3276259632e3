#include "model_checks.h"

#define REFUSED(change, words)                                                                     \
    do {                                                                                           \
        struct error error;                                                                        \
        struct profile *p = small_profile("f", 1, 5);                                              \
        struct table *t = p->tables.items[0];                                                      \
        (void)t;                                                                                   \
        assert_true(profile_validate(p, &error));                                                  \
        change;                                                                                    \
        assert_false(profile_validate(p, &error));                                                 \
        assert_says(&error, words);                                                                \
        profile_free(p);                                                                           \
    } while (0)

static void refuses_bad_records(void **state) {
    (void)state;
    REFUSED(p->functions.items[1].name = 99, "function 1: it refers to a string");
    REFUSED(p->functions.items[0].module = 0, "its module");
    REFUSED(p->functions.items[0].kind = 9, "its kind");
    REFUSED(p->frames.items[0].function = 2, "its function");
    REFUSED(p->metrics.items[0].scale = NAN, "its scale");
    REFUSED(p->ranks.items[0].cpu = INFINITY, "infinite");
    REFUSED(p->ranks.count = 0, "no rank");
    REFUSED(profile_add_rank(p, 0), "rank 1: it repeats");
    REFUSED(p->threads.items[0].rank = 1, "its rank");
}

static void refuses_bad_tables(void **state) {
    (void)state;
    REFUSED(t->shape = 3, "its shape");
    REFUSED(t->shape = SHAPE_FLAT, "only a stage");
    REFUSED((t->shape = SHAPE_GRAPH, table_child(t, 2, 0)), "too deep");
    REFUSED(t->columns.items[0].metric = 1, "column 0");
    REFUSED(t->nodes.items[1].parent = 1, "node 1: its parent");
    REFUSED(t->nodes.items[2].frame = 2, "its frame");
    REFUSED(t->nodes.items[2] = t->nodes.items[1], "node 2: it repeats");
    REFUSED(t->series.items[0].thread = 1, "its thread");
    REFUSED(t->series.items[0].nodes.items[0] = 3, "a cell's node");
    REFUSED((table_cell(t, 0, 1), t->series.items[0].nodes.items[1] = 2), "two cells");
    REFUSED(*table_cell(t, 0, 1) = -INFINITY, "infinite");
    REFUSED(table_series(t, SERIES_MEAN, NO_ID), "mixed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_bad_records),
        cmocka_unit_test(refuses_bad_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
