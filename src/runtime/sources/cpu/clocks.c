#include "runtime/sources/cpu/clocks.h"

#include "runtime/core/arena.h"
#include "runtime/core/descriptors.h"
#include "runtime/core/process.h"
#include "runtime/core/settings.h"
#include "runtime/core/string_builder.h"

#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>

// Only /proc has the time in the run queue, and reading it costs as much as starting a thread. It
// is spared where there is less than this to explain.
#define WORTH_READING_NS (5 * MILLISECOND)
// While a thread runs, it is read again once there is this much.
#define STALE_NS SECOND
// Pauses that come faster than this share one reading.
#define READING_INTERVAL_NS (50 * MILLISECOND)

// For a figure that only the thread itself can read, until it does.
#define UNREAD UINT64_MAX

enum {
    MOST_CORES = 8192
};

static uint64_t next_reading_ns;
// Off the CPU among sleeps, since the run queue was last read.
static _Thread_local uint64_t unexplained_ns;

static void read_cpu_ticks(pid_t tid, uint64_t now[ARENA_FIGURES]) {
    uint64_t all = kernel_ticks_ns(tid, false), user = kernel_ticks_ns(tid, true);
    now[ARENA_USER_TICKS_NS] = user;
    now[ARENA_SYSTEM_TICKS_NS] = all > user ? all - user : 0;
}

static struct switches read_own_usage(uint64_t now[ARENA_FIGURES]) {
    struct rusage usage = {0};
    syscall(SYS_getrusage, RUSAGE_THREAD, &usage);
    now[ARENA_FAULTS] = (uint64_t)(usage.ru_minflt + usage.ru_majflt);
    return (struct switches){(uint64_t)usage.ru_nvcsw, (uint64_t)usage.ru_nivcsw};
}

static void read_times(pid_t tid, uint64_t now[ARENA_FIGURES]) {
    now[ARENA_CPU_NS] = kernel_clock(kernel_thread_clock(tid));
    now[ARENA_WALL_NS] = kernel_clock(CLOCK_MONOTONIC);
}

// For descriptors_use. 0 where the kernel does not say.
static uint64_t read_queue_ns(pid_t tid) {
    char text[80];
    struct string_builder path = string_start(text, sizeof text);
    string_add(&path, "/proc/self/task/");
    string_add_number(&path, (uint64_t)tid);
    string_add(&path, "/schedstat");
    int file = kernel_open(path.text, O_RDONLY);
    if (file < 0)
        return 0;
    long length = syscall(SYS_read, file, text, sizeof text - 1);
    kernel_close(file);
    text[length > 0 ? length : 0] = '\0';
    uint64_t ns = 0;
    for (const char *at = strchr(text, ' '); at && *++at >= '0' && *at <= '9';)
        ns = 10 * ns + (uint64_t)(*at - '0');
    return ns;
}

static struct arena_clocks *clocks_of(const struct thread *thread) {
    bool kept = settings.sample && thread->record;
    return kept ? &((struct arena_thread *)arena_at(thread->record))->clocks : NULL;
}

// A figure of 0 was not read. A sample may race with another thread's pause.
static struct interval advance(struct thread *thread, const uint64_t now[ARENA_FIGURES],
                               bool counting) {
    struct arena_clocks *clocks = clocks_of(thread);
    struct interval interval = {0};
    for (size_t i = 0; clocks && i < ARENA_FIGURES; i++) {
        _Atomic uint64_t *latest = &thread->clocks.latest[i];
        uint64_t before = *latest;
        while (now[i] > before && !atomic_compare_exchange_weak(latest, &before, now[i]))
            continue;
        if (now[i] <= before)
            continue;
        interval.used[i] = now[i] - before;
        LIVE_SET(clocks->latest[i], now[i]);
        if (i == ARENA_WALL_NS && before < settings.delayed_until_ns)
            before = settings.delayed_until_ns;
        if (counting && now[i] > before && (i == ARENA_WALL_NS || !settings.delaying))
            LIVE_ADD_SHARED(clocks->counted[i], now[i] - before);
    }
    return interval;
}

static void note_core(struct arena_clocks *clocks) {
    int core = sched_getcpu();
    if (core >= 0 && !(clocks->cores_seen >> core % 64 & 1))
        __atomic_fetch_or(&clocks->cores_seen, UINT64_C(1) << core % 64, __ATOMIC_RELAXED);
}

static void note_affinity(const struct thread *thread) {
    static uint64_t mask[MOST_CORES / 64];
    struct arena_clocks *clocks = clocks_of(thread);
    long size = clocks ? syscall(SYS_sched_getaffinity, thread->tid, sizeof mask, mask) : 0;
    uint16_t count = 0;
    for (long word = 0; word < size / (long)sizeof *mask; word++) {
        if (!mask[word])
            continue;
        if (!count)
            clocks->first_core = (uint16_t)(64 * word + __builtin_ctzll(mask[word]));
        clocks->last_core = (uint16_t)(64 * word + 63 - __builtin_clzll(mask[word]));
        for (uint64_t bits = mask[word]; bits; bits &= bits - 1)
            count++;
    }
    if (count)
        LIVE_SET(clocks->allowed_cores, count);
}

struct interval clocks_tick(struct thread *thread) {
    uint64_t now[ARENA_FIGURES] = {
        [ARENA_WALL_NS] = thread->turn.wall_ns, [ARENA_CPU_NS] = thread->turn.cpu_ns};
    read_cpu_ticks(thread->tid, now);
    struct switches before = thread->clocks.switches, after = read_own_usage(now);
    if (thread->clocks.latest[ARENA_FAULTS] == UNREAD) {
        thread->clocks.latest[ARENA_FAULTS] = now[ARENA_FAULTS];
        before = (struct switches){after.sleeps - 1, after.preemptions}; // it may well have slept
    }
    struct interval interval = advance(thread, now, true);
    interval.switches =
        (struct switches){after.sleeps - before.sleeps, after.preemptions - before.preemptions};
    thread->clocks.switches = after;
    if (interval.switches.sleeps && interval.used[ARENA_WALL_NS] > interval.used[ARENA_CPU_NS])
        unexplained_ns += interval.used[ARENA_WALL_NS] - interval.used[ARENA_CPU_NS];
    note_core(clocks_of(thread));
    return interval;
}

static void read_first_queue(void *state) {
    struct thread *thread = state;
    thread->clocks.latest[ARENA_QUEUE_NS] = read_queue_ns(thread->tid);
}

// A first thread's figures outlast an exec. Its life here begins with the loading of the program.
static void begin_first(struct thread *thread, const uint64_t now[ARENA_FIGURES]) {
    uint64_t loading = process_cpu_ns();
    loading = loading < now[ARENA_CPU_NS] ? loading : now[ARENA_CPU_NS];
    for (size_t i = 0; i < ARENA_FIGURES; i++)
        thread->clocks.latest[i] = now[i];
    thread->clocks.latest[ARENA_WALL_NS] -= loading;
    thread->clocks.latest[ARENA_CPU_NS] -= loading;
    if (!arena_is_in_slot() || now[ARENA_CPU_NS] > WORTH_READING_NS)
        descriptors_use(read_first_queue, thread);
}

static void begin_found(struct thread *thread, uint64_t now[ARENA_FIGURES]) {
    read_cpu_ticks(thread->tid, now);
    for (size_t i = 0; i < ARENA_FIGURES; i++)
        thread->clocks.latest[i] = now[i];
    thread->clocks.latest[ARENA_FAULTS] = UNREAD;
    descriptors_use(read_first_queue, thread);
}

void clocks_begin(struct thread *thread, bool counting) {
    struct arena_clocks *clocks = clocks_of(thread);
    if (!clocks)
        return;
    uint64_t now[ARENA_FIGURES] = {0};
    read_times(thread->tid, now);
    thread->clocks = (struct thread_clocks){.latest = {[ARENA_WALL_NS] = thread->created_ns}};
    if (thread->order == 0) {
        read_cpu_ticks(thread->tid, now);
        thread->clocks.switches = read_own_usage(now);
        begin_first(thread, now);
    } else if (thread->found) {
        begin_found(thread, now);
    }
    for (size_t i = 0; i < ARENA_FIGURES; i++)
        LIVE_SET(clocks->latest[i], thread->clocks.latest[i]);
    if (!clocks->start_ns)
        LIVE_SET(clocks->start_ns, clocks->latest[ARENA_WALL_NS]);
    advance(thread, now, counting);
}

static bool has_much_to_explain(const struct thread *thread) {
    const struct arena_clocks *clocks = clocks_of(thread);
    const _Atomic uint64_t *latest = thread->clocks.latest;
    if (!clocks)
        return false;
    // Of a shared record, only the thread's own figures tell.
    if (thread->order >= ARENA_MAX_THREADS)
        return latest[ARENA_WALL_NS] - thread->created_ns > latest[ARENA_CPU_NS] + WORTH_READING_NS;
    return latest[ARENA_WALL_NS] - clocks->start_ns >
           clocks->counted[ARENA_CPU_NS] + WORTH_READING_NS;
}

struct queue_reading {
    const struct thread *only; // or NULL for all
    bool counting;
};

static void settle_queue(struct thread *thread, bool counting) {
    advance(thread, (uint64_t[ARENA_FIGURES]){[ARENA_QUEUE_NS] = read_queue_ns(thread->tid)},
            counting);
}

static void settle_queues(void *state) {
    const struct queue_reading *reading = state;
    for (struct thread *thread = all_threads; thread; thread = thread->next)
        if (thread->running &&
            (reading->only ? thread == reading->only : has_much_to_explain(thread)))
            settle_queue(thread, reading->counting);
}

// Returns how often it has slept, if it is the calling thread.
static uint64_t settle(struct thread *thread, bool with_ticks, bool counting) {
    uint64_t now[ARENA_FIGURES] = {0};
    read_times(thread->tid, now);
    if (!now[ARENA_CPU_NS]) // a thread that was found has ended unnoticed
        return 0;
    if (with_ticks)
        read_cpu_ticks(thread->tid, now);
    uint64_t sleeps = with_ticks && thread == this_thread ? read_own_usage(now).sleeps : 0;
    advance(thread, now, counting);
    return sleeps;
}

// Between sleeps, the samples cannot see a wait for a core. This keeps it for a job that is killed.
void clocks_refresh(struct thread *thread) {
    note_affinity(thread);
    if (unexplained_ns < STALE_NS)
        return;
    unexplained_ns = 0;
    descriptors_use(settle_queues, &(struct queue_reading){thread, true});
}

static void mark_end(const struct thread *thread, bool with_image) {
    struct arena_clocks *clocks = clocks_of(thread);
    note_affinity(thread);
    LIVE_SET(clocks->ends_with_image, with_image);
    LIVE_SET(clocks->end_ns, thread->clocks.latest[ARENA_WALL_NS]);
}

void clocks_end(struct thread *thread, bool counting) {
    if (!clocks_of(thread))
        return;
    uint64_t sleeps = settle(thread, true, counting);
    const _Atomic uint64_t *latest = thread->clocks.latest;
    if (sleeps == 0 && thread->order > 0 && !(arena->flags & ARENA_PAUSED) &&
        thread->created_ns > settings.delayed_until_ns) {
        uint64_t life = latest[ARENA_WALL_NS] - thread->created_ns, cpu = latest[ARENA_CPU_NS];
        advance(thread, (uint64_t[ARENA_FIGURES]){[ARENA_QUEUE_NS] = life > cpu ? life - cpu : 0},
                counting);
    } else if (has_much_to_explain(thread)) {
        descriptors_use(settle_queues, &(struct queue_reading){thread, counting});
    }
    note_core(clocks_of(thread));
    mark_end(thread, false);
}

static void settle_all(bool in_full, bool counting) {
    bool reads_queues = false;
    for (struct thread *thread = all_threads; thread; thread = thread->next) {
        if (!thread->running || !clocks_of(thread))
            continue;
        settle(thread, in_full, counting);
        reads_queues |= in_full && has_much_to_explain(thread);
    }
    if (reads_queues)
        descriptors_use(settle_queues, &(struct queue_reading){.counting = counting});
}

void clocks_settle_all(bool counting) {
    uint64_t now = kernel_clock(CLOCK_MONOTONIC);
    bool is_due = now >= next_reading_ns;
    if (is_due)
        next_reading_ns = now + READING_INTERVAL_NS;
    settle_all(is_due, counting);
}

void clocks_close(bool counting) {
    settle_all(true, counting);
    for (struct thread *thread = all_threads; thread; thread = thread->next)
        if (thread->running && clocks_of(thread))
            mark_end(thread, true);
}

void clocks_reopen(void) {
    for (struct thread *thread = all_threads; thread; thread = thread->next)
        if (thread->running && clocks_of(thread))
            LIVE_SET(clocks_of(thread)->end_ns, 0);
}
