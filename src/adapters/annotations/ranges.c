#include "adapters/annotations/ranges.h"

#include "runtime/api/fast_path.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    MAX_OPEN = 256,
    MAX_STARTED = 32, // each end of one may move all the others
    POSTED_ENDS = 1024,
};

#define NOW 0 // as a reading of the timers' clock

struct range {
    uint64_t key; // its domain or id
    enum range_kind kind;
    nestprof_timer timer;
};

struct open_ranges {
    int count, started;
    uint64_t untimed;   // pushes past the limit, whose pops are yet to come
    uint64_t ends_seen; // of those posted
    struct range items[MAX_OPEN];
};

// Only its owner may touch a thread's timers, so the end of another's range is posted in a ring.
struct posted_end {
    _Atomic uint64_t number; // from 1, and written last
    _Atomic uint64_t id, when;
    _Atomic enum range_kind kind;
};

static struct posted_end posted[POSTED_ENDS];
static _Atomic uint64_t posted_count;
static _Thread_local struct open_ranges *here;
static pthread_key_t at_thread_end;
static bool has_key;

static bool is_started(enum range_kind kind) {
    return kind == RANGE_KOKKOS_SECTION || kind == RANGE_NVTX_STARTED;
}

// Ranges begin in wrappers that return at once, so the depth of the stack says nothing of them.
static void enter(nestprof_timer timer) {
    nestprof_enter(timer);
    struct timer *open = this_tree->open;
    if (LIKELY(open && timer_name_id(open) == (uint32_t)timer))
        open->opener = UINTPTR_MAX;
}

static __attribute__((noinline)) void close_across(struct open_ranges *open, int index,
                                                   uint64_t when) {
    when = when == NOW ? nestprof_private_clock() : when;
    for (int inner = open->count - 1; inner >= index; inner--)
        nestprof_private_leave_at((uint32_t)open->items[inner].timer, when);
    for (open->count--; index < open->count; index++) {
        open->items[index] = open->items[index + 1];
        enter(open->items[index].timer);
        nestprof_private_continue_from((uint32_t)open->items[index].timer, when);
    }
}

// False if the thread has no such range.
static inline bool end_own_range(struct open_ranges *open, enum range_kind kind, uint64_t key,
                                 uint64_t when) {
    int index = open->count - 1;
    while (index >= 0 && (open->items[index].key != key || open->items[index].kind != kind))
        index--;
    if (index < 0)
        return false;
    open->started -= is_started(kind);
    if (LIKELY(index == open->count - 1 && when == NOW))
        nestprof_leave(open->items[--open->count].timer);
    else
        close_across(open, index, when);
    return true;
}

static __attribute__((noinline)) void take_posted_ends(struct open_ranges *open) {
    uint64_t count = posted_count;
    if (count - open->ends_seen > POSTED_ENDS)
        open->ends_seen = count - POSTED_ENDS;
    for (; open->ends_seen < count; open->ends_seen++) {
        const struct posted_end *end = &posted[open->ends_seen % POSTED_ENDS];
        if (end->number <= open->ends_seen) // is still being written
            return;
        end_own_range(open, end->kind, end->id, end->when);
    }
}

static inline struct open_ranges *caught_up(void) {
    struct open_ranges *open = here;
    if (open && open->started && open->ends_seen != posted_count)
        take_posted_ends(open);
    return open;
}

// Also as the process ends, before the runtime does. What stays open is reported by the runtime.
__attribute__((destructor)) static void catch_up(void) {
    caught_up();
}

static void end_thread(void *open) {
    catch_up();
    here = NULL;
    free(open);
}

static void make_key(void) {
    has_key = pthread_key_create(&at_thread_end, end_thread) == 0;
}

static __attribute__((noinline)) struct open_ranges *start_thread(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    pthread_once(&once, make_key);
    here = has_key ? calloc(1, sizeof *here) : NULL;
    if (here)
        pthread_setspecific(at_thread_end, here);
    errno = saved_errno;
    return here;
}

static void label_run(enum range_kind kind) {
    static const char *const names[] = {NULL, "Kokkos", "NVTX", "Kokkos and NVTX"};
    static atomic_uint seen;
    unsigned library = kind < RANGE_NVTX_PUSHED ? 1 : 2;
    if (!LIKELY(seen & library))
        nestprof_label("annotations", names[atomic_fetch_or(&seen, library) | library]);
}

static inline void open_range(struct open_ranges *open, struct range range) {
    label_run(range.kind);
    open->items[open->count++] = range;
    enter(range.timer);
}

void range_push(enum range_kind kind, uint64_t domain, nestprof_timer timer) {
    struct open_ranges *open = caught_up() ?: start_thread();
    if (LIKELY(open && open->count < MAX_OPEN && !open->untimed))
        open_range(open, (struct range){domain, kind, timer});
    else if (!open || !open->untimed++)
        nestprof_private_no_room();
}

void range_pop(enum range_kind kind, uint64_t domain) {
    struct open_ranges *open = caught_up();
    if (open && open->untimed)
        open->untimed--;
    else if (open)
        end_own_range(open, kind, domain, NOW);
}

void range_start(enum range_kind kind, uint64_t id, nestprof_timer timer) {
    struct open_ranges *open = caught_up() ?: start_thread();
    if (!open || open->count == MAX_OPEN || open->started == MAX_STARTED) {
        nestprof_private_no_room();
        return;
    }
    if (!open->started++)
        open->ends_seen = posted_count;
    open_range(open, (struct range){id, kind, timer});
}

void range_end(enum range_kind kind, uint64_t id) {
    struct open_ranges *open = caught_up();
    if (open && end_own_range(open, kind, id, NOW))
        return;
    uint64_t number = posted_count++;
    struct posted_end *end = &posted[number % POSTED_ENDS];
    end->id = id;
    end->kind = kind;
    end->when = nestprof_private_clock();
    end->number = number + 1;
}
