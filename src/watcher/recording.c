#include "watcher/recording.h"

#include "runtime/life/beacon.h"
#include "runtime/timers/library_call.h"
#include "watcher/memory.h"

#include <string.h>

enum {
    MOST_THREADS = 1 << 16,
    LONGEST_LINEAGE = 8,
    SHARED_WORK_DEPTH = 16,
};

bool recording_read(uintptr_t beacon_address, struct recording *recording) {
    struct beacon beacon;
    uintptr_t header;
    if (!MEMORY_READ(&beacon, beacon_address))
        return false;
    recording->coroutine_return = (uintptr_t)beacon.coroutine_return;
    return !strncmp(beacon.version, NESTPROF_VERSION, sizeof beacon.version) &&
           beacon.thread_size == sizeof(struct thread) && MEMORY_READ(&header, beacon.arena) &&
           MEMORY_READ(&recording->header, header) && recording->header.magic == ARENA_MAGIC &&
           MEMORY_READ(&recording->first_thread, beacon.threads) &&
           MEMORY_READ(&recording->python, beacon.python);
}

// The start of a thread's state; the rest is large.
static const struct thread *read_thread(uintptr_t address) {
    static struct thread copy;
    return copy_checked(&copy, address, offsetof(struct thread, inherited)) ? &copy : NULL;
}

void roll_call(struct roll *roll, const struct recording *recording) {
    roll_free(roll);
    uintptr_t address = recording->first_thread;
    const struct thread *thread;
    for (int i = 0; i < MOST_THREADS && (thread = read_thread(address)); i++) {
        if (thread->running) {
            id_map_intern(&roll->index_of, (uint32_t)thread->tid, (uint32_t)roll->addresses.count);
            VECTOR_PUSH(roll->addresses, address);
        }
        address = (uintptr_t)thread->next;
    }
}

struct recorded_thread roll_find(const struct roll *roll, pid_t tid) {
    uint32_t index = id_map_find(&roll->index_of, (uint32_t)tid);
    uintptr_t address = index == NO_ID ? 0 : roll->addresses.items[index];
    const struct thread *thread = read_thread(address);
    return thread && thread->running && thread->tid == tid
               ? (struct recorded_thread){address, thread->record, thread->handle}
               : (struct recorded_thread){0};
}

void roll_free(struct roll *roll) {
    id_map_free(&roll->index_of);
    VECTOR_FREE(roll->addresses);
    *roll = (struct roll){0};
}

static bool read_open(const struct thread *thread, struct timer *timer) {
    uintptr_t open;
    return thread && thread->timers &&
           MEMORY_READ(&open, (uintptr_t)thread->timers + offsetof(struct timer_tree, open)) &&
           MEMORY_READ(timer, open);
}

static bool go_up(struct timer *timer) {
    return MEMORY_READ(timer, timer->up);
}

// As library_call_is_running.
static bool is_left(const struct timer *call) {
    uintptr_t returned_to;
    return MEMORY_READ(&returned_to, call->opener - sizeof returned_to) &&
           returned_to != library_call_return_address(call->key);
}

arena_ref recording_open_timer(struct recorded_thread thread) {
    struct timer timer;
    if (!read_open(read_thread(thread.address), &timer) ||
        (timer_is_library_call(&timer) && is_left(&timer) && !go_up(&timer)))
        return 0;
    return timer_is_base(&timer) ? 0 : timer.ref;
}

static arena_ref without_shared_work(struct timer timer) {
    struct timer step = timer;
    for (int i = 0; i < SHARED_WORK_DEPTH && !timer_is_base(&step); i++) {
        bool shared = step.in_parallel_region;
        if (!go_up(&step))
            break;
        if (shared)
            timer = step;
    }
    return !timer_is_base(&timer) || go_up(&timer) ? timer.ref : 0;
}

// The rules of runtime/timers/anchor.h, for a thread that is seen to wait.
arena_ref recording_anchor(struct recorded_thread worker) {
    const struct thread *thread = read_thread(worker.address);
    for (int generation = 0; thread && generation < LONGEST_LINEAGE; generation++) {
        struct thread_origin origin = thread->launch.origin;
        thread = read_thread((uintptr_t)origin.creator);
        struct timer timer;
        if (!thread || thread->order != origin.creator_order)
            return 0;
        if (read_open(thread, &timer) && (!timer_is_library_call(&timer) || go_up(&timer)) &&
            !timer_is_base(&timer))
            return without_shared_work(timer);
    }
    return 0;
}
