#include "runtime/life/process.h"

#include "layout/run.h"
#include "nestprof.h"
#include "runtime/core/arena.h"
#include "runtime/core/descriptors.h"
#include "runtime/core/identity.h"
#include "runtime/core/io_counts.h"
#include "runtime/core/job.h"
#include "runtime/core/lock.h"
#include "runtime/core/modules.h"
#include "runtime/core/real.h"
#include "runtime/core/settings.h"
#include "runtime/life/fatal_signals.h"
#include "runtime/life/own_run.h"
#include "runtime/life/quiet_threads.h"
#include "runtime/life/sole_copy.h"
#include "runtime/life/sources.h"
#include "runtime/life/threads.h"
#include "runtime/life/timers.h"
#include "runtime/python/mixed_stack.h"
#include "runtime/signals/signal_action.h"
#include "runtime/signals/signal_mask.h"
#include "runtime/signals/signal_stack.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>

static void record_usage(void) {
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) != 0)
        return;
    LIVE_SET(arena->context_switches, (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw));
    LIVE_SET(arena->page_faults, (uint64_t)(usage.ru_minflt + usage.ru_majflt));
}

uint64_t process_finish(enum arena_ending ending, int code) {
    if (!process_is_recorded())
        return 0;
    signal_bits mask = kernel_mask(SIG_BLOCK, ~(signal_bits)0);
    sources_close();
    uint64_t now = kernel_clock(CLOCK_MONOTONIC);
    uint64_t peak_rss = identity_peak_rss();
    lock_acquire();
    process_update_figures(now, peak_rss);
    io_counts_record(now);
    job_record_cores();
    record_usage();
    LIVE_SET(arena->end_ns, now);
    LIVE_SET(arena->end_code, code);
    LIVE_SET(arena->ending, ending);
    lock_release();
    arena_save();
    kernel_mask(SIG_SETMASK, mask);
    return settings.cpu_spent_ns + arena->cpu_ns;
}

void process_carry_on(void) {
    if (!process_is_recorded() || arena->ending == ARENA_RUNNING)
        return;
    signal_bits mask = kernel_mask(SIG_BLOCK, ~(signal_bits)0);
    lock_acquire();
    LIVE_SET(arena->ending, ARENA_RUNNING);
    LIVE_SET(arena->end_ns, 0);
    lock_release();
    sources_reopen();
    arena_save();
    kernel_mask(SIG_SETMASK, mask);
}

void process_withdraw(void) {
    if (!process_is_recorded())
        return;
    timers_withdraw();
    sources_stop();
    signal_action_remove();
    quiet_threads_await();
    signal_bits mask = lock_enter();
    LIVE_SET(arena->flags, arena->flags | ARENA_WITHDRAWN);
    lock_leave(mask);
    process_finish(ARENA_EXITED, ARENA_UNSET);
    signal_mask_enforce();
    fatal_signals_stop();
    if (this_thread)
        signal_stack_remove(this_thread);
    this_process.recorded_pid = nestprof_may_record = 0;
    this_process.in_run = this_process.knows_modules = false;
    // The restriction outlasts an exec.
    unsetenv(RUN_ENV_ID);
}

static void finish_at_exit(int status, void *unused) {
    (void)unused;
    if (process_is_recorded())
        timers_end_process();
    process_finish(ARENA_EXITED, status & 0xff);
}

static void finish_at_quick_exit(void) {
    process_finish(ARENA_EXITED, ARENA_UNSET);
}

// Needs every signal blocked.
static void begin_image(uint32_t flags, bool (*start_threads)(void)) {
    struct arena_header header = identity_header(flags);
    this_process.recorded_pid = 0;
    if (!arena_open(&header))
        return;
    identity_start();
    sources_start();
    if (!start_threads())
        return;
    this_process.recorded_pid = header.pid;
    if (!job_in_launcher())
        fatal_signals_start(arena->flags & ARENA_SNAPSHOT);
    arena_save();
}

static void prepare_for_fork(void) {
    if (this_process.in_run)
        timers_before_fork();
}

void process_forget_arena(void) {
    process_after_fork();
    modules_after_fork();
    stack_tree_after_fork();
    if (this_process.knows_modules)
        unwind_forget_modules();
}

void process_forget_parent(void) {
    io_counts_after_fork();
    lock_after_fork();
    if (this_process.knows_modules)
        unwind_after_fork();
    process_forget_arena();
}

static void restart_in_child(void) {
    if (!this_process.in_run)
        return;
    int saved_errno = errno;
    signal_bits mask = kernel_mask(SIG_BLOCK, ~(signal_bits)0);
    process_forget_parent();
    begin_image(ARENA_FORKED, threads_restart_after_fork);
    timers_after_fork();
    kernel_mask(SIG_SETMASK, mask);
    errno = saved_errno;
}

static void start_recording(void) {
    this_process.in_run = true;
    kernel_note_sandbox();
    job_start();
    unwind_wrap_file_use(descriptors_use);
    this_process.knows_modules =
        real_is_interposed && !job_in_launcher() && unwind_init(mixed_stack_name_module);
    settings.sample = settings.sample && this_process.knows_modules;
    signal_bits mask = kernel_mask(SIG_BLOCK, ~(signal_bits)0);
    begin_image(0, threads_start);
    if (this_process.recorded_pid && settings.sample)
        signal_action_install();
    kernel_mask(SIG_SETMASK, mask);
    if (!this_process.recorded_pid)
        return;
    signal_mask_adopt((struct signal_wish){0});
    pthread_atfork(prepare_for_fork, NULL, restart_in_child);
    // Unlike a destructor this gets the status, and runs after every library's destructors.
    on_exit(finish_at_exit, NULL);
    at_quick_exit(finish_at_quick_exit);
}

__attribute__((constructor)) void process_start(void) {
    static atomic_bool started;
    // A sanitizer may call us before libc has set up the environment.
    if (started || !environ || atomic_exchange(&started, true))
        return;
    int saved_errno = errno;
    real_resolve_all();
    own_run_start();
    if (settings_read() && sole_copy_claim())
        start_recording();
    if (real_is_interposed && !this_process.knows_modules)
        unwind_init_lookup();
    nestprof_may_record = this_process.recorded_pid != 0;
    errno = saved_errno;
}
