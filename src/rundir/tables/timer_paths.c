#include "rundir/tables/timer_paths.h"

#include "names/names.h"

#include <math.h>
#include <string.h>

// A worker may end its timer a moment after it has told its creator that the work is done.
#define FITS_WITHIN 1.02

static const struct arena_timer *timer_at(const struct timer_paths *paths, uint32_t step) {
    return paths->file->timers.items[step];
}

// The frame of a call of MPI-IO has the path as its file.
static uint32_t frame_of_mpi_call(struct profile *profile, const char *name) {
    const char *end = strchrnul(name, ARENA_MPI_BEFORE_PATH);
    struct function call = {.name = profile_bytes(profile, name, (size_t)(end - name)),
                            .module = NO_ID,
                            .kind = KIND_MPI};
    return profile_frame(profile,
                         (struct frame){.function = profile_function(profile, call),
                                        .file = profile_text(profile, *end ? end + 1 : "")});
}

static uint32_t frame_of(struct profile *profile, const struct arena_file *file,
                         const struct arena_timer *timer) {
    if (timer->kind == ARENA_TIMER_OVERFLOW)
        return profile_named_frame(profile, KIND_TIMER, "[overflow]");
    if (timer->kind == ARENA_TIMER_BASE || timer->kind == ARENA_TIMER_COUNTER)
        return NO_ID;
    AUTO_FREE char *name = arena_name_text(file, timer->name);
    if (timer->kind == ARENA_TIMER_MPI)
        return frame_of_mpi_call(profile, name);
    AUTO_FREE char *readable = name_demangle_types(name);
    return profile_named_frame(profile, timer->kind == ARENA_TIMER_STAGE ? KIND_STAGE : KIND_TIMER,
                               readable);
}

// Without samples there is no heartbeat, but every begin is a sign of life too.
static uint64_t last_tick(const struct arena_header *header, const struct arena_file *file,
                          double unseen_ns) {
    uint64_t tick =
        header->latest_tick + (uint64_t)fmin(fmax(unseen_ns / header->ns_per_tick, 0), 1e18);
    for (size_t i = 0; i < file->timers.count; i++) {
        const struct arena_timer *timer = file->timers.items[i];
        uint64_t seen = timer->started;
        // The end of a timer's only call is known as well.
        if (timer->calls == 1 && !arena_timer_is_open(timer->time))
            seen += timer->longest;
        // Without the least time that a call takes, the timer in which it died would have no row.
        else if (arena_timer_is_open(timer->time))
            seen += (uint64_t)header->ticks_per_read;
        tick = seen > tick ? seen : tick;
    }
    return tick;
}

static struct timer_step measure(const struct arena_timer *timer, uint64_t now,
                                 double ns_per_tick) {
    double ticks = fmax((double)arena_timer_ticks(timer->time, now), 0);
    double open_ticks = arena_timer_is_open(timer->time) ? (double)(now - timer->started) : 0;
    return (struct timer_step){
        .ns = round(ticks * ns_per_tick),
        .longest_ns = round(fmin(fmax((double)timer->longest, open_ticks), ticks) * ns_per_tick)};
}

// A timer that a jump left behind was no real parent of those that began after the jump.
static uint32_t real_parent(const struct timer_paths *paths, const struct arena_timer *timer) {
    uint32_t parent = id_map_find(&paths->step_of, timer->parent);
    if (parent != NO_ID && (timer->flags & ARENA_TIMER_FROM_ABOVE) &&
        (timer_at(paths, parent)->flags & ARENA_TIMER_ABANDONED))
        return paths->steps[parent].parent;
    return parent;
}

// A process may be last seen before its last call ended, and a snapshot is copied while timers run.
// Either way a timer has lasted at least as long as those inside it. Returns the same for a thread.
static double cover_children(struct timer_paths *paths) {
    size_t count = paths->file->timers.count;
    double *inside = allocate(count, sizeof *inside), longest = 0;
    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        struct timer_step *step = &paths->steps[i];
        const struct arena_timer *timer = timer_at(paths, i);
        if (timer->kind == ARENA_TIMER_BASE) {
            if (((const struct arena_thread *)(paths->file->bytes + timer->thread))->tid)
                longest = fmax(longest, inside[i]);
            continue;
        }
        step->ns = fmax(step->ns, inside[i]);
        step->longest_ns = timer->calls == 1 ? step->ns : step->longest_ns;
        if (step->parent != NO_ID)
            inside[step->parent] += step->ns;
    }
    free(inside);
    return longest;
}

// An estimate may exceed the exact time that its parent has left for it.
static void fit_estimates(struct timer_paths *paths) {
    size_t count = paths->file->timers.count;
    AUTO_FREE double *exact = allocate(count, sizeof *exact);
    AUTO_FREE double *estimated = allocate(count, sizeof *estimated);
    for (uint32_t i = 0; i < count; i++)
        if (paths->steps[i].parent != NO_ID)
            (timer_at(paths, i)->flags & ARENA_TIMER_SAMPLED ? estimated
                                                             : exact)[paths->steps[i].parent] +=
                paths->steps[i].ns;
    for (uint32_t i = 0; i < count; i++) {
        struct timer_step *step = &paths->steps[i];
        if (!(timer_at(paths, i)->flags & ARENA_TIMER_SAMPLED) || step->parent == NO_ID ||
            timer_at(paths, step->parent)->kind == ARENA_TIMER_BASE)
            continue;
        double room = fmax(paths->steps[step->parent].ns - exact[step->parent], 0);
        if (estimated[step->parent] > room)
            step->ns = floor(step->ns * room / estimated[step->parent]);
        step->longest_ns = fmin(step->longest_ns, step->ns);
    }
}

// Work that outlasts its anchor was not part of it. `work` is by step: the time of a base's timers.
static void lift_bases(struct timer_paths *paths, const double *work) {
    for (uint32_t i = 0; i < paths->file->timers.count; i++) {
        const struct arena_timer *timer = timer_at(paths, i);
        uint32_t *anchor = &paths->steps[i].parent;
        // Threads that share a record have their time added up, which proves nothing.
        bool shared = !((const struct arena_thread *)(paths->file->bytes + timer->thread))->tid;
        while (timer->kind == ARENA_TIMER_BASE && !shared && *anchor != NO_ID &&
               work[i] > FITS_WITHIN * paths->steps[*anchor].ns)
            *anchor = paths->steps[*anchor].parent;
    }
}

static void settle_workers(struct timer_paths *paths) {
    size_t count = paths->file->timers.count;
    AUTO_FREE double *work = allocate(count, sizeof *work);
    for (uint32_t i = 0; i < count; i++)
        if (paths->steps[i].parent != NO_ID && paths->steps[i].frame != NO_ID)
            work[paths->steps[i].parent] += paths->steps[i].ns;
    lift_bases(paths, work);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = paths->steps[i].parent;
        paths->steps[i].inferred = parent != NO_ID &&
                                   timer_at(paths, parent)->kind == ARENA_TIMER_BASE &&
                                   paths->steps[parent].parent != NO_ID;
    }
}

void timer_paths_build(struct timer_paths *paths, struct profile *profile,
                       const struct arena_header *header, const struct arena_file *file,
                       double unseen_ns) {
    *paths = (struct timer_paths){.file = file,
                                  .steps = allocate(file->timers.count, sizeof *paths->steps),
                                  .callers = allocate(1, sizeof *paths->callers),
                                  .lacked_space = header->flags & ARENA_NO_SPACE,
                                  .setup_ns = (double)header->timer_setup_ns,
                                  .ns_per_read = header->ticks_per_read * header->ns_per_tick};
    uint64_t now = file->timers.count ? last_tick(header, file, unseen_ns) : 0;
    for (uint32_t i = 0; i < file->timers.count; i++) {
        const struct arena_timer *timer = file->timers.items[i];
        paths->steps[i] = measure(timer, now, header->ns_per_tick);
        paths->steps[i].frame = frame_of(profile, file, timer);
        paths->steps[i].parent = real_parent(paths, timer);
        id_map_intern(&paths->step_of, arena_ref_of(file, timer), i);
    }
    fit_estimates(paths);
    double covered_ns = header->ending == ARENA_EXITED ? 0 : cover_children(paths);
    if (header->ending == ARENA_RUNNING && file->timers.count)
        paths->lived_ns =
            fmax(covered_ns, (double)header->latest_tick_ns - (double)header->start_ns +
                                 (double)(now - header->latest_tick) * header->ns_per_tick);
    settle_workers(paths);
}

void timer_paths_free(struct timer_paths *paths) {
    free(paths->steps);
    library_callers_free(paths->callers);
    free(paths->callers);
    id_map_free(&paths->step_of);
}
