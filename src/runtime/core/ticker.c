#include "runtime/core/ticker.h"

#include "layout/run.h"
#include "runtime/core/descriptors.h"
#include "runtime/core/kernel.h"
#include "runtime/core/settings.h"

#include <fcntl.h>
#include <linux/perf_event.h>

// Long enough for the thread to have left our own code.
#define EARLY_TICK_NS (MILLISECOND / 20)

static char tick_mark; // its address marks our timers' signals

uint64_t ticker_period_ns(void) {
    return SECOND / settings.rate;
}

enum arena_clock ticker_preferred_clock(void) {
    if (!settings.sample)
        return ARENA_CLOCK_NONE;
    if (settings.wall_clock)
        return ARENA_CLOCK_WALL;
    // The default rate keeps its view of system time even on a kernel with a slower tick.
    struct timespec tick;
    bool above_tick = settings.rate > RUN_DEFAULT_RATE &&
                      clock_getres(CLOCK_MONOTONIC_COARSE, &tick) == 0 &&
                      ticker_period_ns() < timespec_to_ns(tick) / 100 * 99;
    return above_tick ? ARENA_CLOCK_PERF : ARENA_CLOCK_CPU;
}

struct perf_request {
    struct ticker *ticker;
    pid_t tid;
};

static void open_perf(void *state) {
    const struct perf_request *request = state;
    struct ticker *ticker = request->ticker;
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = ticker_period_ns(),
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    int descriptor =
        (int)syscall(SYS_perf_event_open, &event, request->tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0)
        return;
    ticker->perf_descriptor = descriptor;
    ticker->used_perf = true;
    struct f_owner_ex owner = {.type = F_OWNER_TID, .pid = request->tid};
    bool signals = fcntl(descriptor, F_SETOWN_EX, &owner) == 0 &&
                   fcntl(descriptor, F_SETSIG, SAMPLE_SIGNAL) == 0 &&
                   fcntl(descriptor, F_SETFL, O_ASYNC) == 0;
    ticker->perf_page = signals ? kernel_map(descriptor, 0, (size_t)getpagesize()) : NULL;
    kernel_close(descriptor);
}

static bool start_perf(struct ticker *ticker, pid_t tid) {
    ticker->perf_page = NULL;
    descriptors_use(open_perf, &(struct perf_request){ticker, tid});
    return ticker->perf_page != NULL;
}

static bool start_timer(struct ticker *ticker, pid_t tid, clockid_t clock, bool early) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SAMPLE_SIGNAL,
                             .sigev_value.sival_ptr = &tick_mark};
    event._sigev_un._tid = tid;
    if (syscall(SYS_timer_create, clock, &event, &ticker->timer) != 0)
        return false;
    struct itimerspec times = {.it_interval = ns_to_timespec(ticker_period_ns()),
                               .it_value =
                                   ns_to_timespec(early ? EARLY_TICK_NS : ticker_period_ns())};
    if (syscall(SYS_timer_settime, ticker->timer, 0, &times, NULL) == 0)
        return true;
    syscall(SYS_timer_delete, ticker->timer);
    return false;
}

void ticker_start(struct ticker *ticker, pid_t tid, enum arena_clock clock, bool early) {
    if (clock == ARENA_CLOCK_PERF && !start_perf(ticker, tid))
        clock = ARENA_CLOCK_CPU;
    if ((clock == ARENA_CLOCK_CPU && !start_timer(ticker, tid, kernel_thread_clock(tid), early)) ||
        (clock == ARENA_CLOCK_WALL && !start_timer(ticker, tid, CLOCK_MONOTONIC, false)))
        clock = ARENA_CLOCK_NONE;
    ticker->clock = clock;
}

void ticker_stop(struct ticker *ticker) {
    enum arena_clock clock =
        __atomic_exchange_n(&ticker->clock, ARENA_CLOCK_NONE, __ATOMIC_ACQ_REL);
    if (clock == ARENA_CLOCK_PERF)
        kernel_unmap(ticker->perf_page, (size_t)getpagesize());
    else if (clock != ARENA_CLOCK_NONE)
        syscall(SYS_timer_delete, ticker->timer);
}

bool ticker_sent_overflow(const struct ticker *ticker, const siginfo_t *signal) {
    return signal->si_code == POLL_IN && ticker && ticker->event_descriptor &&
           signal->si_fd == ticker->event_descriptor;
}

bool ticker_sent(const struct ticker *ticker, const siginfo_t *signal) {
    if (ticker_sent_overflow(ticker, signal))
        return true;
    if (signal->si_code == SI_TIMER)
        return signal->si_value.sival_ptr == &tick_mark;
    return signal->si_code == POLL_IN && ticker && ticker->used_perf &&
           signal->si_fd == ticker->perf_descriptor;
}
