#include "model_checks.h"

#include "base/input_file.h"
#include "formats/nprof/nprof.h"

#include <endian.h>
#include <unistd.h>
#include <zlib.h>

static struct error error;

// Exactly as large as the file, so that a sanitizer sees any read past it. The caller frees it.
static uint8_t *bytes_of(const struct profile *profile, size_t *size) {
    char path[] = "/tmp/test_nprof.XXXXXX";
    close(mkstemp(path));
    struct input_file file;
    assert_true(nprof_write(profile, path, &error));
    assert_true(input_file_open(&file, path, &error));
    unlink(path);
    uint8_t *bytes = memcpy(allocate(file.size, 1), file.bytes, file.size);
    *size = file.size;
    input_file_close(&file);
    return bytes;
}

static struct profile *random_profile(unsigned seed, uint32_t ranks, uint32_t nodes) {
    static const double values[] = {0, -0.0, 1, -7, 0.1, NAN, 0x1p62, 0x1p62 - 512, -1e59, 5e-324};
    struct profile *profile = small_profile("f", 1e-9, 1);
    struct table *table = profile->tables.items[0];
    table_column(table, 0, COLUMN_SAMPLES);
    profile_set_fact(profile, FACT_COMMAND, "a \xff b");
    profile_set_counter(profile, "c", "count", 0.25);
    profile_warn(profile, "Seed %u.", seed);
    for (uint32_t i = 0; i < nodes; i++) {
        uint32_t frame = profile_frame(profile, (struct frame){.line = rand_r(&seed) % 99});
        table_child(table, rand_r(&seed) % table->nodes.count, frame);
    }
    for (uint32_t rank = 1; rank < ranks; rank++) {
        struct thread thread = {.rank = profile_add_rank(profile, 3 * rank), .pid = rand_r(&seed)};
        uint32_t series = table_series(table, SERIES_THREAD, profile_add_thread(profile, thread));
        for (uint32_t i = 0; i < nodes; i++) {
            double *cell = table_cell(table, series, rand_r(&seed) % table->nodes.count);
            cell[i % 2] = values[rand_r(&seed) % COUNT_OF(values)];
        }
    }
    return profile;
}

#define ASSERT_SAME(a, b, vector)                                                                  \
    (assert_int_equal((a)->vector.count, (b)->vector.count),                                       \
     assert_memory_equal((a)->vector.items, (b)->vector.items,                                     \
                         (a)->vector.count * sizeof *(a)->vector.items))

static void round_trip(struct profile *profile) {
    size_t size, second_size;
    uint8_t *bytes = bytes_of(profile, &size);
    struct profile *copy = nprof_read(bytes, size, &error);
    assert_string_equal(text_of(copy, copy->format), "nprof");
    uint8_t *second = bytes_of(copy, &second_size);
    assert_int_equal(size, second_size);
    assert_memory_equal(bytes, second, size);
    struct table *table = profile->tables.items[0], *other = copy->tables.items[0];
    ASSERT_SAME(profile, copy, frames);
    ASSERT_SAME(profile, copy, ranks);
    ASSERT_SAME(profile, copy, threads);
    ASSERT_SAME(profile, copy, counters);
    ASSERT_SAME(table, other, nodes);
    for (uint32_t i = 0; i < table->series.count; i++)
        for (uint32_t node = 0; node < table->nodes.count; node++)
            assert_memory_equal(table_cell(table, i, node), table_cell(other, i, node),
                                table->columns.count * sizeof(double));
    free(bytes);
    free(second);
    profile_free(profile);
    profile_free(copy);
}

static void round_trips_exactly(void **state) {
    (void)state;
    for (unsigned seed = 0; seed < 10; seed++)
        round_trip(random_profile(seed, 1 + seed, 30 * seed));
    round_trip(random_profile(10, 80, 2000)); // several blocks
}

static void pads_what_compresses_past_the_limit(void **state) {
    (void)state;
    char *name = format_text("%8000000d", 1);
    round_trip(small_profile(name, 1, 1));
    free(name);
}

static void refuses_every_flip_and_cut(void **state) {
    (void)state;
    size_t size;
    struct profile *profile = random_profile(1, 3, 20);
    uint8_t *bytes = bytes_of(profile, &size);
    for (size_t at = 0; at < size; at++) {
        assert_null(nprof_read(bytes, at, &error));
        assert_says(&error, "cut short");
        for (int bit = 0; bit < 8; bit++) {
            bytes[at] ^= 1 << bit;
            assert_true(nprof_recognise(bytes, size));
            assert_null(nprof_read(bytes, size, &error));
            assert_says(&error, "damaged");
            bytes[at] ^= 1 << bit;
        }
    }
    free(bytes);
    profile_free(profile);
}

static void seal(uint8_t *bytes, size_t size) {
    uint32_t checksum = htole32(crc32_z(0, bytes, size));
    memcpy(bytes + size, &checksum, sizeof checksum);
}

static void meets_later_versions(void **state) {
    (void)state;
    size_t size;
    struct profile *profile = small_profile("f", 1, 1);
    uint8_t *bytes = bytes_of(profile, &size);
    profile_free(profile);
    const size_t entry = 32, entries = bytes[size - 16];
    uint8_t *directory = bytes + size - 16 - entries * entry, *last = bytes + size - 16 - entry;
    last[0] = 'X';
    seal(directory, entries * entry + 4);
    assert_null(nprof_read(bytes, size, &error));
    assert_says(&error, "required and unknown");
    last[4] = 0;
    seal(directory, entries * entry + 4);
    assert_non_null(profile = nprof_read(bytes, size, &error));
    profile_free(profile);
    bytes[8] = 2;
    seal(bytes, 12);
    assert_null(nprof_read(bytes, size, &error));
    assert_says(&error, "format version 2");
    free(bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(round_trips_exactly),
        cmocka_unit_test(pads_what_compresses_past_the_limit),
        cmocka_unit_test(refuses_every_flip_and_cut),
        cmocka_unit_test(meets_later_versions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
