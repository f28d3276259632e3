#include "killed.h"

#include "layout/positions.h"
#include "runtime/core/arena.h"

#include <signal.h>

#define STUCK_NS UINT64_C(120000000000)

bool killed_write(arena_ref tally) {
    struct arena_position *position = arena_reserve(ARENA_POSITION, sizeof *position);
    if (!position)
        return false;
    const struct arena_tally *last = arena_at(tally);
    uint64_t end = arena->end_ns, since = end - STUCK_NS;
    position->thread = last->thread;
    position->tally = tally;
    position->seen_ns = end;
    position->stays[0] = stay_of(last->leaf, (uint32_t)((since - arena->start_ns) / STAY_UNIT_NS));
    arena_publish(&position->record);
    struct arena_timer *timer = arena_at(last->timer_path);
    if (timer->kind == ARENA_TIMER_MPI) {
        timer->started = since;
        timer->time += 1 - 2 * end;
    }
    ((struct arena_thread *)arena_at(last->thread))->clocks.ends_with_image = 1;
    arena->latest_tick = arena->latest_tick_ns = end;
    arena->mpi_ending_ns = 0;
    arena->end_code = SIGTERM;
    arena->ending = ARENA_SIGNALED;
    return true;
}
