#include "runtime/timers/anchor.h"

#include <errno.h>
#include <sys/resource.h>

enum {
    LONGEST_LINEAGE = 8,
    SHARED_WORK_DEPTH = 16, // how far up the creator's timers its share of the work is looked for
};

extern int omp_get_level(void) __attribute__((weak, visibility("default")));

bool in_parallel_region(void) {
    // Asking may start the runtime, which a program without threads has not done itself.
    return omp_get_level && arena->threads_started > 1 && omp_get_level() > 0;
}

static struct timer *open_on(const struct thread *thread) {
    const struct timer_tree *tree = __atomic_load_n(&thread->timers, __ATOMIC_ACQUIRE);
    struct timer *open = tree ? __atomic_load_n(&tree->open, __ATOMIC_ACQUIRE) : NULL;
    if (open && open == &tree->last_resort)
        open = open->up;
    // A thread does not work for the library call in which its creator waits.
    if (open && timer_is_library_call(open))
        open = open->up;
    return open && !timer_is_base(open) ? open : NULL;
}

struct thread_origin origin_here(void) {
    if (!this_thread)
        return (struct thread_origin){0};
    struct timer *open = open_on(this_thread);
    return (struct thread_origin){.creator = this_thread,
                                  .creator_order = this_thread->order,
                                  .timer = open,
                                  .timer_started = open ? open->stored.started : 0,
                                  .pooled = open && in_parallel_region()};
}

static bool is_still_in_call(const struct thread_origin *origin) {
    const struct arena_timer *timer = &origin->timer->stored;
    return arena_timer_is_open(__atomic_load_n(&timer->time, __ATOMIC_RELAXED)) &&
           __atomic_load_n(&timer->started, __ATOMIC_RELAXED) == origin->timer_started;
}

static bool has_ever_waited(void) {
    int saved_errno = errno;
    struct rusage usage;
    bool waited = syscall(SYS_getrusage, RUSAGE_THREAD, &usage) == 0 && usage.ru_nvcsw > 0;
    errno = saved_errno;
    return waited;
}

static struct timer *without_shared_work(struct timer *timer, timer_key key) {
    struct timer *step = timer;
    for (int i = 0; step && !timer_is_base(step) && (i < SHARED_WORK_DEPTH || step == timer);
         i++, step = step->up)
        if (step->in_parallel_region || step->key == key)
            timer = step->up;
    return timer && timer_is_base(timer) ? timer->up : timer;
}

struct timer *anchor_find(struct thread *thread, timer_key key) {
    for (int generation = 0; generation < LONGEST_LINEAGE; generation++) {
        struct thread_origin *origin = &thread->launch.origin;
        struct thread *creator = origin->creator;
        if (!creator || creator->order != origin->creator_order)
            return NULL;
        struct timer *open = open_on(creator);
        if (origin->timer && !origin->pooled && is_still_in_call(origin)) {
            if (generation == 0 && open != origin->timer)
                origin->pooled = (open && open->in_parallel_region) || has_ever_waited();
            if (!origin->pooled)
                return without_shared_work(origin->timer, key);
        }
        if (open)
            return without_shared_work(open, key);
        thread = creator;
    }
    return NULL;
}
