#include "sketch.h"

#include "views/pictures/palette.h"

static const char *family_in_key(struct label label) {
    struct row row = {.label = label, .self = 1, .total = 1};
    struct palette palette =
        palette_for(&(struct listing){.rows = {.items = &row, .count = 1}}, false);
    return palette.swatches[palette_swatch(&palette, &label)].family;
}

static const char *family_of_python(const char *file, const char *module) {
    return family_in_key((struct label){
        .name = "f", .kind = ROW_FUNCTION, .file = file, .module = module, .is_python = true});
}

static void only_the_users_python_files_have_colours_of_their_own(void **state) {
    (void)state;
    assert_string_equal(family_of_python("/work/poisson.py", "poisson.py"), "poisson.py");
    assert_string_equal(family_of_python("/x/site-packages/ufl/__init__.py", "__init__.py"),
                        "Python libraries");
    assert_string_equal(family_of_python("<frozen abc>", "<frozen abc>"), "Python libraries");
}

static void what_stands_for_no_function_is_no_library(void **state) {
    (void)state;
    assert_string_equal(family_in_key((struct label){.name = "[import]", .kind = ROW_FUNCTION}),
                        "other");
    assert_string_equal(family_in_key((struct label){.name = "solve", .kind = ROW_FUNCTION}),
                        "functions");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_users_python_files_have_colours_of_their_own),
        cmocka_unit_test(what_stands_for_no_function_is_no_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
