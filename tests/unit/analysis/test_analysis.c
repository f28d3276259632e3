#include "sketch.h"

#include "analysis/filter/choose.h"
#include "analysis/listings/calls.h"
#include "analysis/listings/top.h"
#include "analysis/listings/tree.h"
#include "base/buffer.h"

static struct profile *solver(void) {
    struct profile *profile = sketch_new("cpu", COLUMN_SELF, 0);
    *sketch_cell(profile, 0, 0, "m") = 1;
    *sketch_cell(profile, 0, 0, "mab") = 40;
    *sketch_cell(profile, 0, 0, "maba") = 9;
    *sketch_cell(profile, 0, 0, "mc+d") = 30;
    *sketch_cell(profile, 0, 1, "mcb") = 20;
    return profile;
}

// Each row as depth, name, self and total.
static void assert_rows(struct listing *listing, const char *expected) {
    struct buffer text = {0};
    for (size_t i = 0; i < listing->rows.count; i++) {
        const struct row *row = &listing->rows.items[i];
        buffer_printf(&text, "%s%u%s:%g/%g", i ? " " : "", row->depth, row->label.name, row->self,
                      row->total);
    }
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
    listing_free(listing);
}

static void check_top(struct selection selection, struct row_choice choice, const char *expected) {
    struct profile *profile = solver();
    struct query query = sketch_query(profile, &selection);
    struct listing listing;
    struct error error;
    list_top(&query, &listing);
    assert_true(choose_rows(&listing, &choice, &error));
    assert_rows(&listing, expected);
    query_close(&query);
    selection_free(&selection);
    profile_free(profile);
}

static void check_where(const char *where, const char *expected) {
    check_top((struct selection){0}, (struct row_choice){.where = where}, expected);
}

static void check_tree(struct tree_options options, struct row_choice choice,
                       const char *expected) {
    struct profile *profile = solver();
    struct selection selection = {0};
    struct query query = sketch_query(profile, &selection);
    struct listing listing;
    struct error error;
    list_tree(&query, options, &listing);
    assert_true(choose_rows(&listing, &choice, &error));
    assert_rows(&listing, expected);
    query_close(&query);
    profile_free(profile);
}

static void recursion_counts_once(void **state) {
    (void)state;
    check_top((struct selection){0}, (struct row_choice){0},
              "0b:60/69 0d:30/30 0a:9/49 0m:1/100 0c:0/50");
}

static void selections_choose_the_data(void **state) {
    (void)state;
    struct error error;
    struct selection under = {0}, without = {0}, thread = {0};
    VECTOR_PUSH(under.under, pattern_new("c", &error));
    check_top(under, (struct row_choice){0}, "0d:30/30 0b:20/20 0c:0/50 0m:0/50");
    VECTOR_PUSH(without.excluded, pattern_new("^a$", &error));
    check_top(without, (struct row_choice){0}, "0d:30/30 0b:20/20 0m:1/51 0c:0/50");
    number_list_add(&thread.threads, 1);
    check_top(thread, (struct row_choice){0}, "0b:20/20 0c:0/20 0m:0/20");
    check_top((struct selection){.no_inline = true}, (struct row_choice){0},
              "0b:60/69 0c:30/50 0a:9/49 0m:1/100");
    check_top((struct selection){.grouping = BY_THREAD}, (struct row_choice){0},
              "0thread 0:80/80 0thread 1:20/20");
}

static void choices_keep_the_numbers(void **state) {
    (void)state;
    check_top((struct selection){0},
              (struct row_choice){.match = "[abc]", .sort = "psub", .reverse = true, .limit = 2},
              "0a:9/49 0c:0/50");
    check_where("total > 49% and self > 0", "0b:60/69 0m:1/100");
    check_where("psub>=50 and not (name = m or nsmp == 0)", "0b:60/69");
    check_where("self = 9000 ms or total < 0.6min and name ~ 'd|m'", "0d:30/30 0a:9/49");
    check_where("self >= total", "0d:30/30");
    check_where("calls > 0 or calls <= 0", "");
}

static void bad_expressions_name_the_place(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "character 1: expected a comparison"},
        {"self >", "character 7: expected a number"},
        {"(self > 1", "expected ')'"},
        {"self > 1 total", "character 10: expected 'and' or 'or'"},
        {"slef > 1", "The columns are self, total"},
        {"self > 1MB", "'MB' measures bytes"},
        {"self > 1parsec", "The units are"},
        {"name > 1", "name is text"},
        {"name ~ '('", "not a valid regular expression"},
        {"name ~ 'a", "never closed"},
    };
    struct listing listing = {.unit = UNIT_SECONDS};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        assert_false(choose_rows(&listing, &(struct row_choice){.where = cases[i][0]}, &error));
        if (!strstr(error.message, cases[i][1]))
            fail_msg("%s", error.message);
    }
}

static void trees_add_up(void **state) {
    (void)state;
    struct row_choice all = {0};
    check_tree((struct tree_options){0}, all,
               "0m:1/100 1c:0/50 2d:30/30 2b:20/20 1a:0/49 2b:40/49 3a:9/9");
    check_tree((struct tree_options){.threshold = 0.495}, all,
               "0m:1/100 1c:0/50 2other:50/50 1other:49/49");
    check_tree((struct tree_options){.inverted = true, .threshold = 0.1}, all,
               "0b:60/60 1a:0/40 2m:0/40 1c:0/20 2m:0/20 0d:30/30 1c:0/30 2m:0/30 0other:10/10");
    check_tree((struct tree_options){0}, (struct row_choice){.match = "d"},
               "0m:1/100 1c:0/50 2d:30/30");
    check_tree((struct tree_options){0}, (struct row_choice){.limit = 3},
               "0m:1/100 1c:0/50 1a:0/49");
}

static void callers_show_the_flow(void **state) {
    (void)state;
    struct profile *profile = solver();
    struct selection selection = {0};
    struct query query = sketch_query(profile, &selection);
    struct listing listing;
    struct error error;
    struct pattern *pattern = pattern_new("b", &error);
    assert_true(list_callers(&query, pattern, &listing, &error));
    assert_int_equal(listing.rows.items[3].relation, RELATION_CALLEE);
    assert_rows(&listing, "0b:60/69 1a:nan/49 1c:nan/20 1a:nan/9");
    pattern_free(pattern);
    query_close(&query);
    profile_free(profile);
}

static void ranks_are_reduced_after_adding(void **state) {
    (void)state;
    struct profile *profile = sketch_new("cpu", COLUMN_SELF, 0);
    *sketch_cell(profile, 0, 0, "ax") = 5;
    *sketch_cell(profile, 1, 0, "bx") = 4;
    *sketch_cell(profile, 2, 0, "b") = 3;
    struct selection selection = {.statistic = STAT_MAX};
    struct query query = sketch_query(profile, &selection);
    struct listing listing;
    list_top(&query, &listing);
    const struct row *x = row_named(&listing, "x");
    assert_true(x->max_rank == 0 && x->min == 0 && x->min_rank == 2 && x->ranks_present == 2);
    assert_rows(&listing, "0x:5/5 0b:3/4 0a:0/5");
    query_close(&query);
    profile_free(profile);
}

static void threads_give_the_longest_and_never_a_negative_self(void **state) {
    (void)state;
    struct profile *profile = sketch_new("time", COLUMN_TOTAL, METRIC_CONCURRENT);
    *sketch_cell(profile, 0, 0, "") = 12;
    *sketch_cell(profile, 0, 0, "P") = 10;
    *sketch_cell(profile, 0, 0, "PA") = 6;
    *sketch_cell(profile, 0, 1, "PA") = 8;
    *sketch_cell(profile, 0, 2, "PB") = 7;
    struct selection selection = {0};
    struct query query = sketch_query(profile, &selection);
    struct listing listing;
    list_tree(&query, (struct tree_options){0}, &listing);
    assert_near(row_named(&listing, "A")->thread_sum, 14);
    assert_near(row_named(&listing, "P")->overlap, 5);
    assert_rows(&listing, "0P:0/10 1A:8/8 1B:7/7 0[outside timers]:2/2");
    query_close(&query);

    number_list_add(&selection.threads, 2);
    query = sketch_query(profile, &selection);
    list_tree(&query, (struct tree_options){0}, &listing);
    assert_rows(&listing, "0P:0/7 1B:7/7");
    query_close(&query);
    selection_free(&selection);
    profile_free(profile);
}

static void random_stacks_match_plain_counting(void **state) {
    (void)state;
    enum {
        NAMES = 6
    };
    for (unsigned seed = 1; seed <= 200; seed++) {
        struct profile *profile = sketch_new("cpu", COLUMN_SELF, 0);
        double self[NAMES] = {0}, total[NAMES] = {0};
        unsigned random = seed;
        for (int stack = 0; stack < 30; stack++) {
            char path[10] = "";
            int depth = 1 + rand_r(&random) % 9, weight = 1 + rand_r(&random) % 100;
            for (int i = 0; i < depth; i++)
                path[i] = (char)('a' + rand_r(&random) % NAMES);
            *sketch_cell(profile, 0, (uint32_t)rand_r(&random) % 3, path) += weight;
            self[path[depth - 1] - 'a'] += weight;
            for (int name = 0; name < NAMES; name++)
                total[name] += strchr(path, 'a' + name) ? weight : 0;
        }
        struct selection selection = {0};
        struct query query = sketch_query(profile, &selection);
        struct listing top, tree;
        list_top(&query, &top);
        for (int name = 0; name < NAMES; name++) {
            const struct row *row = row_named(&top, (char[]){(char)('a' + name), 0});
            assert_true(row->self == self[name] && row->total == total[name]);
        }
        list_tree(&query, (struct tree_options){.inverted = seed % 2, .threshold = 0.05}, &tree);
        double sum = 0;
        for (size_t i = 0; i < tree.rows.count; i++)
            sum += tree.rows.items[i].self;
        assert_near(sum, top.total);
        listing_free(&top);
        listing_free(&tree);
        query_close(&query);
        profile_free(profile);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recursion_counts_once),
        cmocka_unit_test(selections_choose_the_data),
        cmocka_unit_test(choices_keep_the_numbers),
        cmocka_unit_test(bad_expressions_name_the_place),
        cmocka_unit_test(trees_add_up),
        cmocka_unit_test(callers_show_the_flow),
        cmocka_unit_test(ranks_are_reduced_after_adding),
        cmocka_unit_test(threads_give_the_longest_and_never_a_negative_self),
        cmocka_unit_test(random_stacks_match_plain_counting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
