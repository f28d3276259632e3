// The entry point of sources, on an arena in memory.
#include "runtime/core/arena.h"
#include "runtime/core/lock.h"
#include "runtime/core/process.h"
#include "runtime/core/settings.h"
#include "runtime/core/source.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/resource.h>

#include <cmocka.h>

enum {
    THREADS = 4,
    STACKS = 30000 // enough for the index to be rebuilt several times
};

struct process this_process;
struct settings settings = {.directory = "/absent", .backing = BACKING_SNAPSHOT};

static const struct source pairs = {.metrics = {{"a", "count", "", 1}, {"b", "bytes", "", 1}}};
static const struct source thrifty = {.metrics = {{"c", "count", "", 1}}, .time_per_cost = 10};
static arena_ref thread;
static _Thread_local struct stack_path previous;

// As in a forked child.
static int open_arena(void **state) {
    (void)state;
    source_forget_all();
    stack_tree_after_fork();
    previous.depth = 0;
    if (!arena_open(&(struct arena_header){.pid = 1}))
        return -1;
    thread = arena_publish(arena_reserve(ARENA_THREAD, sizeof(struct arena_thread)));
    return 0;
}

static struct arena_tally *record(const struct source *source, uint64_t leaf) {
    struct stack_place place = {.stack = {.frames = (unwind_frame[]){leaf, leaf % 7}, .depth = 2},
                                .thread = thread,
                                .previous = &previous};
    return source_record(source, &place, 1, (uint64_t[]){2, leaf});
}

// `walk` is ARENA_WALK_WHOLE or ARENA_WALK_NO_ROOM.
static size_t add_up_tallies(enum arena_walk walk, uint64_t *first_values) {
    size_t count = 0;
    *first_values = 0;
    for (arena_ref at = arena->size; at < arena->used;) {
        const struct arena_tally *tally = arena_at(at);
        if (tally->record.kind == ARENA_TALLY && tally->walk == walk) {
            count++;
            *first_values += tally->values[0];
        }
        at += tally->record.words * (arena_ref)ARENA_ALIGNMENT;
    }
    return count;
}

static void *record_every_stack(void *unused) {
    for (uint64_t leaf = 0; leaf < STACKS; leaf++)
        record(&pairs, leaf);
    return unused;
}

static void threads_that_race_share_each_tally_and_lose_nothing(void **state) {
    (void)state;
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, record_every_stack, NULL), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    uint64_t sum;
    assert_int_equal(add_up_tallies(ARENA_WALK_WHOLE, &sum), STACKS);
    assert_int_equal(sum, 2 * THREADS * STACKS);
    assert_int_equal(record(&pairs, 100)->values[1], 100 * (THREADS + 1));
}

static void a_known_stack_needs_no_lock(void **state) {
    (void)state;
    const struct arena_tally *tally = record(&pairs, 1);
    assert_ptr_not_equal(record(&thrifty, 1), tally);
    record(&pairs, 2);
    alarm(10);
    lock_acquire();
    assert_ptr_equal(record(&pairs, 1), tally);
    lock_release();
    alarm(0);
    assert_int_equal(tally->samples, 2);
}

static void a_turn_shuts_out_signals_and_every_source(void **state) {
    (void)state;
    struct source_turn outer = {0}, inner = {0};
    signal_bits before = kernel_mask(SIG_BLOCK, 0);
    errno = EDOM;
    assert_true(source_begin(&pairs, &outer));
    assert_true(kernel_mask(SIG_BLOCK, 0) & SIGNAL_BIT(SIGURG));
    assert_false(source_begin(&pairs, &inner));
    assert_false(source_begin(&thrifty, &inner));
    errno = ENOSPC;
    source_end(&pairs, &outer, 0);
    assert_int_equal(errno, EDOM);
    assert_int_equal(kernel_mask(SIG_BLOCK, 0), before);
    assert_true(source_begin(&thrifty, &inner));
    source_end(&thrifty, &inner, 0);
}

static void a_costly_source_keeps_to_its_budget(void **state) {
    (void)state;
    struct source_turn turn = {0};
    uint64_t turns = 0, end = kernel_clock(CLOCK_THREAD_CPUTIME_ID) + 100 * MILLISECOND;
    while (kernel_clock(CLOCK_THREAD_CPUTIME_ID) < end || turns < 2) {
        if (!source_begin(&thrifty, &turn))
            continue;
        while (kernel_clock(CLOCK_THREAD_CPUTIME_ID) < turn.cpu_ns + MILLISECOND)
            ;
        source_end(&thrifty, &turn, 0);
        turns++;
    }
    assert_in_range(turns, 2, 11);
}

static void values_without_room_are_kept_as_overflow(void **state) {
    (void)state;
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){64 << 10, before.rlim_max});
    record_every_stack(NULL);
    setrlimit(RLIMIT_FSIZE, &before);
    uint64_t placed, lost;
    assert_in_range(add_up_tallies(ARENA_WALK_WHOLE, &placed), 100, STACKS / 10);
    assert_int_equal(add_up_tallies(ARENA_WALK_NO_ROOM, &lost), 1);
    assert_int_equal(placed + lost, 2 * STACKS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(threads_that_race_share_each_tally_and_lose_nothing, open_arena),
        cmocka_unit_test_setup(a_known_stack_needs_no_lock, open_arena),
        cmocka_unit_test_setup(a_turn_shuts_out_signals_and_every_source, open_arena),
        cmocka_unit_test_setup(a_costly_source_keeps_to_its_budget, open_arena),
        cmocka_unit_test_setup(values_without_room_are_kept_as_overflow, open_arena),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
