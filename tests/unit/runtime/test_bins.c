// The time axis, written to plain memory and read as a reader would after a kill.
#include "runtime/core/bins.h"

#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define BIN_NS (UINT64_C(1) << TIMELINE_FIRST_SHIFT)

enum {
    FUNCTIONS = 40,
    PLACES = 10 * FUNCTIONS
};

struct file {
    _Alignas(8) uint8_t bytes[128 << 10];
    _Atomic uint32_t used;
    _Atomic uint64_t entered_ns; // all time before this is in the bins
    arena_ref thread, tallies[PLACES];
};

static void *record_at(void *file, arena_ref ref) {
    return ((struct file *)file)->bytes + ref;
}

static arena_ref append(void *state, enum arena_kind kind, const void *fields, size_t given,
                        size_t size) {
    struct file *file = state;
    struct arena_record *record = memcpy(file->bytes + file->used, fields, given);
    *record = (struct arena_record){kind, (uint16_t)(size / ARENA_ALIGNMENT)};
    return atomic_fetch_add(&file->used, (uint32_t)size);
}

#define APPEND(file, kind, record) append(file, kind, &(record), sizeof(record), sizeof(record))

// It has ten places in each function, and outlasts a fork.
static struct file *file_new(void) {
    struct file *file =
        mmap(NULL, sizeof *file, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    file->used = ARENA_ALIGNMENT;
    struct arena_thread thread = {0};
    file->thread = APPEND(file, ARENA_THREAD, thread);
    for (uint64_t i = 0; i < PLACES; i++) {
        struct arena_node node = {.frame = i / 10 * 4096 + i % 10 * 8};
        struct arena_tally tally = {.leaf = APPEND(file, ARENA_NODE, node), .thread = file->thread};
        file->tallies[i] = APPEND(file, ARENA_TALLY, tally);
    }
    return file;
}

static struct bins bins_in(struct file *file, uint32_t stacks, uint64_t start_ns) {
    static const struct bins_home home = {.at = record_at, .append = append};
    file->entered_ns = start_ns;
    return (struct bins){.home = &home, .file = file, .stacks = stacks, .start_ns = start_ns};
}

static void run_at(struct bins *bins, size_t place, uint64_t ns) {
    struct file *file = bins->file;
    bins_add(bins, (struct bins_stretch){file->entered_ns, file->entered_ns + ns},
             timeline_place(file->tallies[place], ARENA_UNSET), ns, 1);
    file->entered_ns += ns;
}

static struct timeline_cursor cursor_of(const struct file *file) {
    static const struct arena_timeline_page *pages[TIMELINE_PAGES];
    struct timeline_cursor at = {.pages = pages};
    for (size_t offset = ARENA_ALIGNMENT; offset < file->used;) {
        const struct arena_record *record = (const void *)(file->bytes + offset);
        if (record->kind == ARENA_TIMELINE)
            at.head = (const void *)record;
        if (record->kind == ARENA_TIMELINE_PAGE)
            pages[at.page_count++] = (const void *)record;
        offset += (size_t)record->words * ARENA_ALIGNMENT;
    }
    return at;
}

static double ns_at(const struct timeline_bin *bin, arena_ref first, arena_ref last) {
    double ns = 0;
    for (size_t i = 0; i < TIMELINE_STACKS; i++)
        if (timeline_ref(bin->stacks[i].place) >= first &&
            timeline_ref(bin->stacks[i].place) <= last)
            ns += timeline_ns(bin, bin->stacks[i].amount);
    return ns;
}

// The thread ran without a break, so bins must follow each other, and each be as full as it is
// wide.
static void assert_whole(const struct file *file, uint64_t start_ns) {
    uint64_t reached = start_ns, entered = file->entered_ns;
    for (struct timeline_cursor at = cursor_of(file); timeline_next(&at);) {
        assert_true(reached == start_ns ? at.start_ns <= start_ns : at.start_ns == reached);
        double ns = ns_at(&at.bin, 0, UINT32_MAX),
               slack = 0.002 * (double)(at.end_ns - at.start_ns);
        double known = (double)(at.end_ns < entered ? at.end_ns : entered) - (double)reached;
        assert_true(ns >= known - slack && ns <= (double)(at.end_ns - reached) + slack);
        reached = at.end_ns;
    }
    assert_true(reached >= entered);
}

static struct file *on_disk; // as a kill would leave it
static uint64_t start_on_disk;

// A copy may go in any order, so this tries a few, and stops each at a byte of its own.
static void stop_in_each_write(void *state, const void *bytes, size_t size) {
    const struct file *file = state;
    size_t offset = (size_t)((const uint8_t *)bytes - file->bytes);
    for (size_t at = on_disk->used; at < file->used;) {
        const struct arena_record *record = (const void *)(file->bytes + at);
        memcpy(on_disk->bytes + at, record,
               record->kind == ARENA_TIMELINE ? offsetof(struct arena_timeline, spare)
                                              : sizeof *record);
        at += (size_t)record->words * ARENA_ALIGNMENT;
    }
    on_disk->used = file->used;
    on_disk->entered_ns = file->entered_ns;
    static size_t turn;
    size_t part = turn++ * 37 % size, from = turn % 3 ? 0 : size - part;
    memcpy(on_disk->bytes + offset + from, file->bytes + offset + from, part);
    assert_whole(on_disk, start_on_disk);
    memcpy(on_disk->bytes + offset, bytes, size);
}

static void a_stop_within_any_write_tears_no_bin(void **state) {
    (void)state;
    static const struct bins_home home = {record_at, append, stop_in_each_write};
    for (uint64_t phase = 0; phase < 4; phase++) {
        struct file *file = file_new();
        on_disk = file_new();
        start_on_disk = (1000 + phase) * BIN_NS + 12345;
        struct bins bins = bins_in(file, TIMELINE_STACKS, start_on_disk);
        bins.home = &home;
        for (size_t i = 0; bins.doublings < 2; i++)
            run_at(&bins, i * 7 % PLACES, BIN_NS + BIN_NS / 2 + i);
        assert_whole(file, start_on_disk);
    }
}

static void kills_at_random_moments_tear_no_bin(void **state) {
    (void)state;
    for (uint64_t round = 0; round < 40; round++) {
        struct file *file = file_new();
        uint64_t start = (1000 + round) * BIN_NS + 1;
        struct bins bins = bins_in(file, TIMELINE_STACKS, start);
        pid_t child = fork();
        assert_true(child >= 0);
        if (!child) {
            // So that much of its time goes to doubling.
            for (size_t i = 0; bins.doublings < 30; i++)
                run_at(&bins, i * 7 % PLACES, bins_width_ns(&bins) * 3 / 4);
            _exit(0);
        }
        while (file->entered_ns < start + 100 * round * BIN_NS)
            usleep(50);
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
        assert_whole(file, start);
        munmap(file, sizeof *file);
    }
}

static void a_year_takes_under_48_kilobytes(void **state) {
    (void)state;
    size_t size = 0;
    for (int waits = 0; waits < 2; waits++) {
        struct file *file = file_new();
        size_t before = file->used;
        struct bins bins = bins_in(file, waits ? TIMELINE_WAIT_STACKS : TIMELINE_STACKS, 5);
        for (size_t i = 0; file->entered_ns < UINT64_C(365) * 86400 * 1000000000; i++)
            run_at(&bins, i % PLACES, bins_width_ns(&bins) / 2);
        assert_whole(file, 5);
        size += file->used - before;
    }
    assert_in_range(size, 40000, 48000);
}

// The first function has this share, and the others the rest in equal parts.
static size_t draw_place(unsigned short seed[3], double share, size_t functions) {
    size_t function = erand48(seed) < share ? 0 : 1 + (size_t)nrand48(seed) % (functions - 1);
    return 10 * function + (size_t)nrand48(seed) % 10;
}

// Returns the root mean square of the bins' errors in the first function's share.
static double error_of_shares(size_t functions, double *bias) {
    struct file *file = file_new();
    struct bins bins = bins_in(file, TIMELINE_STACKS, 0);
    unsigned short seed[3] = {1, 2, 3};
    double truth[TIMELINE_BINS] = {0}, squares = 0;
    for (size_t tick = 0; tick < 64 * (size_t)TIMELINE_BINS; tick++) {
        size_t place = draw_place(seed, tick < 32 * (size_t)TIMELINE_BINS ? 0.25 : 0.7, functions);
        truth[tick / 64] += place < 10 ? 1.0 / 64 : 0;
        run_at(&bins, place, BIN_NS / 4);
    }
    *bias = 0;
    for (struct timeline_cursor at = cursor_of(file); timeline_next(&at);) {
        assert_int_equal(at.end_ns - at.start_ns, 16 * BIN_NS);
        assert_int_equal(at.bin.samples, 64);
        double error = ns_at(&at.bin, file->tallies[0], file->tallies[9]) / (16.0 * BIN_NS) -
                       truth[at.bin.index];
        squares += error * error / TIMELINE_BINS;
        *bias += error / TIMELINE_BINS;
    }
    return sqrt(squares);
}

static void few_functions_keep_their_shares_and_many_have_no_bias(void **state) {
    (void)state;
    double bias;
    assert_true(error_of_shares(4, &bias) < 0.005);
    assert_true(error_of_shares(FUNCTIONS, &bias) < 0.05);
    assert_true(fabs(bias) < 0.01);
}

static void pauses_and_the_highest_memory_outlast_doubling(void **state) {
    (void)state;
    struct file *file = file_new();
    struct bins bins = bins_in(file, TIMELINE_STACKS, 0);
    bins_add_pause(&bins, (struct bins_stretch){0, 3 * BIN_NS});
    bins_note_memory(&bins, 5, 9 << 10, BINS_NOT_SEEN);
    bins_note_memory(&bins, BIN_NS + 5, 2 << 10, BINS_NOT_SEEN);
    bins_note_memory(&bins, 300 * BIN_NS + 5, 0, 7 << 10);
    struct timeline_cursor at = cursor_of(file);
    assert_true(timeline_next(&at));
    assert_int_equal(at.bin.paused, UINT16_MAX);
    assert_int_equal(at.bin.heap_kib, 9 + 1);
    assert_int_equal(at.bin.resident_kib, 0);
    assert_true(timeline_next(&at));
    assert_int_equal(at.bin.paused, 1 << (TIMELINE_AMOUNT_BITS - 1));
    assert_true(timeline_next(&at));
    assert_int_equal(at.start_ns, 300 * BIN_NS);
    assert_int_equal(at.bin.heap_kib, 0 + 1);
    assert_int_equal(at.bin.resident_kib, 7 + 1);
    assert_false(timeline_next(&at));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stop_within_any_write_tears_no_bin),
        cmocka_unit_test(kills_at_random_moments_tear_no_bin),
        cmocka_unit_test(a_year_takes_under_48_kilobytes),
        cmocka_unit_test(few_functions_keep_their_shares_and_many_have_no_bias),
        cmocka_unit_test(pauses_and_the_highest_memory_outlast_doubling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
