#include "model_checks.h"

#include "base/cursor.h"

static void reads_each_kind(void **state) {
    (void)state;
    struct cursor in = cursor_over("\x01\x02\x03\x04\xe5\x8e\x26hi", 10);
    assert_int_equal(cursor_u32(&in), 0x04030201);
    assert_int_equal(cursor_varint(&in), 624485);
    assert_string_equal(cursor_text(&in), "hi");
    assert_null(in.problem);
}

static void remembers_the_first_failure(void **state) {
    (void)state;
    struct error error;
    struct cursor in = cursor_over("abc", 3);
    cursor_u8(&in);
    assert_int_equal(cursor_u32(&in), 0);
    assert_int_equal(cursor_u8(&in), 0);
    cursor_fail(&in, "later");
    assert_false(cursor_check(&in, &error));
    assert_says(&error, "byte 1: the data ends too early");
}

static void refuses_what_does_not_fit(void **state) {
    (void)state;
    struct cursor in = cursor_over("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", 10);
    assert_true(cursor_varint(&in) == UINT64_MAX);
    in = cursor_over("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02", 10);
    assert_int_equal(cursor_varint(&in), 0);
    in = cursor_over("\x81\x80\x80\x80\x10", 5);
    assert_int_equal(cursor_varint32(&in), 0);
    in = cursor_over("\x02xyz", 4);
    assert_int_equal(cursor_count(&in, 2), 0);
    in = cursor_over("xyz", 3);
    assert_string_equal(cursor_text(&in), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_kind),
        cmocka_unit_test(remembers_the_first_failure),
        cmocka_unit_test(refuses_what_does_not_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
