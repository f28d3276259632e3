#include "lateness.h"

#include "layout/lateness.h"
#include "layout/timers.h"
#include "runtime/api/mpi_job.h"
#include "runtime/core/arena.h"

#include <string.h>

#define JITTER 0.1 // of a call's length

static uint64_t ticks_in(arena_ref timer) {
    return ((const struct arena_timer *)arena_at(timer))->time / 2;
}

static void add_awaited(struct arena_lateness *lateness, const struct job *job, uint32_t rank,
                        const arena_ref *timers) {
    for (uint32_t i = 0, used = 0; rank && i < job->timer_count && used < LATENESS_PEERS; i++)
        if (job->timers[i].mpi && !strcmp(job->timers[i].mpi, "MPI_Wait"))
            lateness->awaited[used++] =
                (struct arena_awaited){timers[i], rank - 1, ticks_in(timers[i])};
}

bool lateness_write(const struct job *job, uint32_t rank, const arena_ref *timers, arena_ref work,
                    uint64_t *random) {
    struct arena_lateness *lateness = nestprof_private_mpi_record(ARENA_LATENESS, sizeof *lateness);
    if (!lateness)
        return false;
    add_awaited(lateness, job, rank, timers);
    uint64_t calls = job->timers[1].calls, gap = SECONDS * UINT64_C(1000000000) / calls;
    uint64_t kept = calls < MEETINGS_KEPT ? calls : MEETINGS_KEPT;
    uint64_t work_ns = ((const struct arena_tally *)arena_at(work))->values[0] / calls;
    lateness->groups[0] = (struct arena_group){.members = 1, .meetings = calls, .size = job->ranks};
    lateness->threshold = gap * calls / kept;
    struct arena_meetings *page = NULL;
    for (uint32_t i = 0; i < kept; i++) {
        if (i % MEETINGS_PER_PAGE == 0 &&
            !(page = nestprof_private_mpi_record(ARENA_MEETINGS, sizeof *page)))
            return false;
        double length = (1 + JITTER * (random_unit(random) - 0.5)) * (double)ticks_in(timers[1]);
        page->items[i % MEETINGS_PER_PAGE] =
            (struct arena_meeting){.timer = timers[1],
                                   .work = work,
                                   .number = (uint32_t)(1 + i * calls / kept),
                                   .ticks = brief_of((uint64_t)length / calls),
                                   .gap_ticks = brief_of(gap),
                                   .work_ns = brief_of(work_ns)};
    }
    return true;
}
