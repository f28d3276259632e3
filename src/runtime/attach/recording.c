#pragma GCC visibility push(default)
#include "runtime/attach/recording.h"

#include "nestprof.h"
#pragma GCC visibility pop

#include "layout/run.h"
#include "runtime/attach/found_threads.h"
#include "runtime/attach/stand_ins.h"
#include "runtime/core/arena.h"
#include "runtime/core/descriptors.h"
#include "runtime/core/identity.h"
#include "runtime/core/io_counts.h"
#include "runtime/core/lock.h"
#include "runtime/core/modules.h"
#include "runtime/core/settings.h"
#include "runtime/core/string_builder.h"
#include "runtime/life/process.h"
#include "runtime/life/sources.h"
#include "runtime/life/threads.h"
#include "runtime/life/timers.h"
#include "runtime/python/mixed_stack.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>

// A few short commands, as libraries run them on being imported, are not worth a warning.
#define NOTABLE_CHILD_US 20000

// A thread that was inside a timer's code when its recording ended may still touch the arena.
struct old_arena {
    struct old_arena *next;
    struct arena_memory memory;
    _Atomic unsigned users;
};

static struct old_arena *old_arenas, *present;
static struct rusage usage_before;
static int64_t children_before_us;
static _Atomic bool has_forked;

static int64_t children_us(void) {
    struct rusage used = {0};
    getrusage(RUSAGE_CHILDREN, &used);
    return (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1000000 + used.ru_utime.tv_usec +
           used.ru_stime.tv_usec;
}

static void note_fork(void) {
    has_forked = true;
}

// The child has none of the arenas' memory. It may begin a recording of its own.
static void leave_in_child(void) {
    signal_bits mask = kernel_mask(SIG_BLOCK, ~(signal_bits)0);
    this_process.recorded_pid = nestprof_may_record = 0;
    arena = NULL;
    old_arenas = present = NULL;
    process_forget_parent();
    found_threads_after_fork();
    timers_after_fork();
    kernel_mask(SIG_SETMASK, mask);
}

static void prepare_process(void) {
    this_process.attached = true;
    kernel_note_sandbox();
    unwind_wrap_file_use(descriptors_use);
    this_process.knows_modules = unwind_init(mixed_stack_name_module);
    unwind_note_late_start();
    stand_ins_install();
    pthread_atfork(NULL, note_fork, leave_in_child);
}

static void free_unused_arenas(void) {
    for (struct old_arena **link = &old_arenas, *old; (old = *link);) {
        if (old->users) {
            link = &old->next;
            continue;
        }
        *link = old->next;
        arena_memory_free(&old->memory);
        free(old);
    }
}

static bool take_settings(const char *directory, const char *run_id, unsigned rate) {
    static char path[PATH_MAX];
    settings = (struct settings){.directory = path,
                                 .rate = rate < 1              ? RUN_DEFAULT_RATE
                                         : rate > RUN_MAX_RATE ? RUN_MAX_RATE
                                                               : rate,
                                 .sample = true,
                                 .backing = BACKING_FILE,
                                 .snapshot_interval_ns = run_snapshot_interval_ns(NULL)};
    struct string_builder folder = string_start(path, sizeof path);
    struct string_builder id = string_start(settings.run_id, sizeof settings.run_id);
    string_add(&folder, directory);
    string_add(&id, run_id);
    return !folder.overflowed && !id.overflowed && id.length && access(path, W_OK | X_OK) == 0;
}

static void note_baselines(void) {
    has_forked = false;
    children_before_us = children_us();
    getrusage(RUSAGE_SELF, &usage_before);
    io_counts_start_late();
    settings.cpu_spent_ns = kernel_clock(CLOCK_PROCESS_CPUTIME_ID);
}

static void retire_arena(void) {
    present->memory = arena_memory();
    present->next = old_arenas;
    old_arenas = present;
    present = NULL;
}

// Needs every signal blocked; `mask` is the program's.
static bool begin_arena(signal_bits mask) {
    lock_acquire();
    arena = NULL;
    free_unused_arenas();
    stack_tree_free();
    process_forget_arena();
    note_baselines();
    struct arena_header header = identity_header(ARENA_ATTACHED);
    bool opened = arena_open(&header);
    lock_release();
    if (!opened)
        return false;
    identity_start();
    sources_start();
    this_process.recorded_pid = header.pid;
    nestprof_may_record = found_threads_start(mask & SIGNAL_BIT(SAMPLE_SIGNAL));
    if (nestprof_may_record)
        return true;
    this_process.recorded_pid = 0;
    retire_arena();
    return false;
}

static enum recording_result begin(const char *directory, const char *run_id, unsigned rate) {
    if (this_process.recorded_pid)
        return RECORDING_BUSY;
    present = present ?: calloc(1, sizeof *present);
    if (!present || !this_process.knows_modules || !take_settings(directory, run_id, rate))
        return RECORDING_FAILED;
    signal_bits mask = kernel_mask(SIG_BLOCK, ~(signal_bits)0);
    bool begun = begin_arena(mask);
    kernel_mask(SIG_SETMASK, mask);
    return begun ? RECORDING_BEGUN : RECORDING_FAILED;
}

enum recording_result nestprof_private_record_begin(const char *directory, const char *run_id,
                                                    unsigned rate) {
    static pthread_once_t prepared = PTHREAD_ONCE_INIT;
    if (this_process.in_run || (!this_process.attached && getenv(RUN_ENV_ID)))
        return RECORDING_IN_RUN;
    pthread_once(&prepared, prepare_process);
    threads_hold();
    enum recording_result result = begin(directory, run_id, rate);
    threads_release();
    return result;
}

static void leave_out_earlier_usage(void) {
    const struct rusage *before = &usage_before;
    bool had_children = has_forked || children_us() - children_before_us > NOTABLE_CHILD_US;
    signal_bits mask = lock_enter();
    LIVE_ADD(arena->context_switches, (uint64_t) - (before->ru_nvcsw + before->ru_nivcsw));
    LIVE_ADD(arena->page_faults, (uint64_t) - (before->ru_minflt + before->ru_majflt));
    LIVE_SET(arena->flags, arena->flags | (had_children ? ARENA_LEFT_CHILDREN : 0));
    lock_release();
    arena_save();
    kernel_mask(SIG_SETMASK, mask);
}

static void end(void) {
    nestprof_may_record = false;
    found_threads_stop();
    timers_end_process();
    signal_bits mask = lock_enter();
    timers_retire(&present->users);
    lock_leave(mask);
    process_finish(ARENA_EXITED, ARENA_UNSET);
    leave_out_earlier_usage();
    this_process.recorded_pid = 0;
    threads_dismiss();
    retire_arena();
    timers_end_process(); // lets go of the caller's tree
}

int nestprof_private_record_end(void) {
    if (!this_process.attached)
        return false;
    threads_hold();
    bool is_ours = process_is_recorded();
    if (is_ours)
        end();
    threads_release();
    return is_ours;
}
