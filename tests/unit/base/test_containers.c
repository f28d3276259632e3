#include "model_checks.h"

#include "base/buffer.h"

static void map_keeps_first_ids_as_it_grows(void **state) {
    (void)state;
    struct id_map map = {0};
    assert_int_equal(id_map_find(&map, 0), NO_ID);
    for (uint32_t i = 0; i < 10000; i++)
        assert_int_equal(id_map_intern(&map, id_pair(i, 0), i), i);
    for (uint32_t i = 0; i < 10000; i++)
        assert_int_equal(id_map_intern(&map, id_pair(i, 0), 7), i);
    id_map_free(&map);
}

static void dictionary_entries_never_move(void **state) {
    (void)state;
    struct dictionary words = {0};
    uint32_t id = dictionary_intern(&words, "first", 5);
    const char *first = dictionary_text(&words, id);
    for (uint32_t i = 1; i < 50000; i++)
        assert_int_equal(dictionary_intern(&words, &i, sizeof i), i);
    assert_string_equal(first, "first");
    assert_int_equal(dictionary_find(&words, "first", 5), 0);
    assert_int_equal(dictionary_find(&words, "firs", 4), NO_ID);
    dictionary_free(&words);
}

static void buffer_stays_terminated(void **state) {
    (void)state;
    struct buffer text = {0};
    assert_string_equal(buffer_text(&text), "");
    buffer_printf(&text, "%-5000d", 42);
    buffer_truncate(&text, 2);
    buffer_add_varint(&text, 300);
    assert_string_equal(buffer_text(&text), "42\xac\x02");
    buffer_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(map_keeps_first_ids_as_it_grows),
        cmocka_unit_test(dictionary_entries_never_move),
        cmocka_unit_test(buffer_stays_terminated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
