#include "rank.h"

#include "code.h"
#include "killed.h"
#include "lateness.h"
#include "layout/heap.h"
#include "layout/timers.h"
#include "messages.h"
#include "runtime/core/arena.h"
#include "runtime/core/modules.h"
#include "runtime/core/source.h"
#include "timeline.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PERIOD_NS (1e9 / RATE)
#define JITTER_NS 1e5  // in the weight of one sample
#define SYSTEM_PART 16 // one path in this many has system time
#define HEAP_PART 16   // and one holds memory
#define LATENESS 0.25  // of the work

enum {
    RANKS_PER_HOST = 128
};

static const struct source sampler = {
    .metrics = {ARENA_CPU_METRIC}, .in_handler = true, .is_sampler = true};

static const struct source storing = {
    .metrics = {{"stored", "bytes", "", 1024}, {"blocks", "count", "", 1}}};

static const struct source heap = {.metrics = HEAP_METRICS,
                                   .extra_values = HEAP_VALUES - HEAP_METRIC_COUNT};

struct writing {
    const struct job *job;
    uint32_t rank;
    uint64_t random;
    struct unwind_module module;
    uint16_t module_id;
    arena_ref thread, *timers, late_tally;
    struct stack_path previous;
    struct rank_totals totals;
    struct timed_tally *tallies; // one for each place
    uint32_t places;
    uint64_t system_ns;
};

static void *need(void *room) {
    if (!room) {
        fputs("generate_run: an arena has no room for that many paths\n", stderr);
        exit(1);
    }
    return room;
}

static double random_normal(uint64_t *state) {
    return 2 * (random_unit(state) + random_unit(state) + random_unit(state) - 1.5);
}

static unwind_frame frame_of(const struct writing *writing, unsigned function) {
    return (uint64_t)writing->module_id << 48 | (code_address(function) - writing->module.bias);
}

static void begin(struct writing *writing) {
    static const char command[] = "/opt/solver\0./solver\0input.dat";
    struct arena_header header = {.run_id = "generated",
                                  .pid = (int32_t)(1000 + writing->rank % RANKS_PER_HOST),
                                  .rank = (int32_t)writing->rank,
                                  .job_size = (int32_t)writing->job->ranks,
                                  .clock = ARENA_CLOCK_CPU,
                                  .rate = RATE,
                                  .tool_version = NESTPROF_VERSION,
                                  .machine = "x86_64",
                                  .start_unix_ns = UINT64_C(1700000000000000000) + writing->rank,
                                  .start_ns = 1,
                                  .ns_per_tick = 1,
                                  .ticks_per_read = 10,
                                  .job_key = 1,
                                  .host_cores = RANKS_PER_HOST};
    snprintf(header.host, sizeof header.host, "node%04u", writing->rank / RANKS_PER_HOST);
    need(arena_open(&header) ? arena : NULL);
    struct arena_command *record =
        need(arena_reserve(ARENA_COMMAND, sizeof *record + sizeof command));
    record->text_size = sizeof command;
    memcpy(record->text, command, sizeof command);
    arena_publish(&record->record);
    struct arena_thread *thread = need(arena_reserve(ARENA_THREAD, sizeof *thread));
    *thread = (struct arena_thread){thread->record, header.pid, .count = 1, .name = "solver"};
    writing->thread = arena_publish(&thread->record);
    writing->module_id = modules_name(&writing->module);
}

static arena_ref add_name(const char *text) {
    size_t size = strlen(text) + 1;
    struct arena_name *name = need(arena_reserve(ARENA_NAME, sizeof *name + size));
    memcpy(name->text, text, size);
    return arena_publish(&name->record);
}

static struct arena_timer *reserve_timer(const struct writing *writing,
                                         enum arena_timer_kind kind) {
    size_t size =
        sizeof(struct arena_timer) + (kind == ARENA_TIMER_MPI) * sizeof(struct arena_mpi_call);
    struct arena_timer *timer = need(arena_reserve(ARENA_TIMER, size));
    timer->kind = (uint16_t)kind;
    timer->thread = writing->thread;
    return timer;
}

static void add_timers(struct writing *writing) {
    arena_ref base = arena_publish(&reserve_timer(writing, ARENA_TIMER_BASE)->record);
    for (uint32_t i = 0; i < writing->job->timer_count; i++) {
        const struct job_timer *planned = &writing->job->timers[i];
        char phase[32];
        snprintf(phase, sizeof phase, "Phase %u", i);
        arena_ref name = add_name(planned->mpi ?: i ? phase : "Solve");
        struct arena_timer *timer =
            reserve_timer(writing, planned->mpi ? ARENA_TIMER_MPI : ARENA_TIMER_PLAIN);
        timer->parent = planned->parent == NONE ? base : writing->timers[planned->parent];
        timer->name = name;
        timer->calls = planned->calls;
        uint64_t size = 1000 + (uint64_t)(100 * random_unit(&writing->random));
        if (planned->mpi)
            *(struct arena_mpi_call *)(timer + 1) = (struct arena_mpi_call){
                frame_of(writing, FIRST_PLAIN_FUNCTION + i % PLAIN_FUNCTIONS), timer->calls,
                8 * size * timer->calls, i == 1 ? timer->calls : 0};
        else if (i % 4 == 2)
            timer->amount = (double)(2000 * size * timer->calls);
        writing->timers[i] = arena_publish(&timer->record);
    }
}

// At the latest tally.
static void add_system_time(struct writing *writing, uint32_t turn, uint64_t ns, uint64_t samples) {
    struct arena_share key = {.tally = writing->previous.tally,
                              .state = ARENA_IN_FILE_SYSTEM - turn % (ARENA_IN_FILE_SYSTEM + 1)};
    if (key.state == ARENA_IN_FILE_SYSTEM) {
        key.file = stack_tree_file("/scratch/restart.dat");
        key.request_size = 1 << 20;
    }
    struct arena_share *share = need(stack_tree_share(key));
    share->ns += ns;
    share->samples += samples;
    writing->system_ns += ns;
}

static struct stack_place place_of(struct writing *writing, uint32_t leaf, unwind_frame *buffer) {
    const struct job_frame *frames = writing->job->frames;
    struct stack_place place = {.stack.frames = buffer,
                                .thread = writing->thread,
                                .timer_path = writing->timers[frames[leaf].timer],
                                .previous = &writing->previous};
    for (uint32_t at = leaf; at != NONE; at = frames[at].parent)
        buffer[place.stack.depth++] = frame_of(writing, frames[at].function);
    return place;
}

// Returns the time behind the samples.
static uint64_t add_samples(struct writing *writing, uint32_t leaf, double count) {
    unwind_frame buffer[ARENA_MAX_DEPTH];
    struct stack_place place = place_of(writing, leaf, buffer);
    uint64_t samples = (uint64_t)fmax(round(count), 1);
    uint64_t ns =
        (uint64_t)((double)samples * PERIOD_NS + JITTER_NS * random_normal(&writing->random));
    need(source_record(&sampler, &place, samples, &ns));
    uint32_t number = writing->places++;
    if (number % SYSTEM_PART == 0)
        add_system_time(writing, number / SYSTEM_PART, ns / 4, samples / 4);
    ((struct arena_timer *)arena_at(place.timer_path))->time += 2 * ns;
    writing->totals.samples += samples;
    writing->totals.cpu_ns += ns;
    writing->tallies[number] =
        (struct timed_tally){writing->previous.tally, writing->totals.cpu_ns};
    return ns;
}

// Every rank ends at about the same moment, having waited for the late one.
static void add_work(struct writing *writing) {
    const struct job *job = writing->job;
    double speed = 1 + 0.01 * random_normal(&writing->random);
    for (uint32_t i = 0; i < job->frame_count; i++) {
        double mean = speed * job->frames[i].samples;
        if (mean > 0 && (i < job->first_rare_frame || random_unit(&writing->random) < 1.0 / RARITY))
            add_samples(writing, i, mean + sqrt(mean) * random_normal(&writing->random));
    }
    double usual = RATE * SECONDS, late = writing->rank == job->late_rank ? LATENESS * usual : 0;
    writing->totals.late_ns = add_samples(writing, job->late_frame, late + 0.01 * usual);
    writing->late_tally = writing->previous.tally;
    add_samples(writing, job->waiting_frame,
                (1.06 + LATENESS) * usual - (double)writing->totals.samples);
}

static void add_stored(struct writing *writing, unsigned function, uint64_t kib, uint64_t blocks) {
    unwind_frame frame = frame_of(writing, function);
    struct stack_place place = {.stack = {.frames = &frame, .depth = 1},
                                .thread = writing->thread,
                                .previous = &writing->previous};
    struct source_turn turn = {0};
    if (!source_begin(&storing, &turn))
        abort();
    need(source_record(&storing, &place, 1, (uint64_t[]){kib, blocks}));
    source_end(&storing, &turn, 0);
}

// In blocks of a MiB, at an even pace, and never freed.
static void add_held(struct writing *writing, uint32_t leaf, uint64_t blocks) {
    unwind_frame buffer[ARENA_MAX_DEPTH];
    struct stack_place place = place_of(writing, leaf, buffer);
    uint64_t span_ms = blocks > 1 ? SECONDS * UINT64_C(1000) : 0, bytes = blocks << 20;
    const uint64_t values[HEAP_VALUES] = {[HEAP_ALLOCATED] = bytes,
                                          [HEAP_LIVE] = bytes,
                                          [HEAP_HIGH] = bytes,
                                          [HEAP_HIGHS] = blocks,
                                          [HEAP_FIRST_HIGH_NS] = arena->mpi_began_ns,
                                          [HEAP_LAST_HIGH_NS] =
                                              arena->mpi_began_ns + span_ms * 1000000,
                                          [HEAP_HIGH_AREA] = (bytes >> 10) * span_ms / 2};
    struct arena_tally *tally = need(source_tally(&heap, &place));
    memcpy(tally->values, values, sizeof values);
}

// Too little grows for a diagnosis, which would hide that of the late rank.
static void add_heap(struct writing *writing) {
    const struct job *job = writing->job;
    struct arena_heap *record = need(arena_reserve(ARENA_HEAP, sizeof *record));
    record->epoch = 1;
    record->peak_ns = arena->mpi_began_ns + SECONDS * UINT64_C(1000000000);
    arena_publish(&record->record);
    for (uint32_t i = 0; i < job->frame_count; i += HEAP_PART)
        if (job->frames[i].samples > 0)
            add_held(writing, i, 1);
    add_held(writing, job->late_frame, writing->rank == job->late_rank ? 8 : 1);
}

static void add_up_timers(struct writing *writing) {
    for (uint32_t i = writing->job->timer_count; i--;) {
        struct arena_timer *timer = arena_at(writing->timers[i]);
        timer->time += 2 * timer->calls * (uint64_t)(1000 + 500 * random_unit(&writing->random));
        uint64_t ns = timer->time / 2;
        double longest = (1 + random_unit(&writing->random)) * (double)ns / (double)timer->calls;
        timer->longest = (uint64_t)fmin(longest, (double)ns);
        ((struct arena_timer *)arena_at(timer->parent))->time += i ? timer->time : 0;
        writing->totals.mpi_ns += timer->kind == ARENA_TIMER_MPI ? ns : 0;
    }
}

// On a core of its own, which it seldom has to wait for.
static void add_clocks(const struct writing *writing) {
    uint64_t cpu_ns = writing->totals.cpu_ns;
    uint16_t core = (uint16_t)(writing->rank % RANKS_PER_HOST);
    ((struct arena_thread *)arena_at(writing->thread))->clocks =
        (struct arena_clocks){.start_ns = arena->start_ns,
                              .end_ns = arena->end_ns,
                              .counted = {[ARENA_WALL_NS] = arena->end_ns - arena->start_ns,
                                          [ARENA_CPU_NS] = cpu_ns,
                                          [ARENA_QUEUE_NS] = cpu_ns / 5000,
                                          [ARENA_USER_TICKS_NS] = cpu_ns - writing->system_ns,
                                          [ARENA_SYSTEM_TICKS_NS] = writing->system_ns},
                              .cores_seen = UINT64_C(1) << core % 64,
                              .allowed_cores = 1,
                              .first_core = core,
                              .last_core = core};
}

static void end(struct writing *writing) {
    uint64_t solving = ((struct arena_timer *)arena_at(writing->timers[0]))->time / 2;
    arena->mpi_began_ns = (uint64_t)(2e9 + 1e8 * random_unit(&writing->random));
    arena->mpi_ending_ns = arena->mpi_began_ns + solving;
    arena->end_ns = arena->mpi_ending_ns + (uint64_t)(1e8 * random_unit(&writing->random));
    arena->cpu_ns = writing->totals.cpu_ns;
    arena->peak_rss = (uint64_t)(2e5 + 1e4 * random_unit(&writing->random)) * 4096;
    add_clocks(writing);
    add_heap(writing);
    timeline_write(writing->tallies, writing->places, &writing->random);
    arena->ending = ARENA_EXITED;
    if (writing->job->killed) {
        const struct job *job = writing->job;
        unwind_frame buffer[ARENA_MAX_DEPTH];
        struct stack_place place = place_of(
            writing, writing->rank == job->late_rank ? job->late_frame : job->waiting_frame,
            buffer);
        need(source_tally(&sampler, &place));
        need(killed_write(writing->previous.tally) ? arena : NULL);
    }
    arena_save();
}

struct rank_totals rank_write(const struct job *job, uint32_t rank) {
    struct writing writing = {.job = job,
                              .rank = rank,
                              .random = (rank + UINT64_C(1)) * UINT64_C(0x9e3779b97f4a7c15),
                              .module = code_module(),
                              .tallies = need(calloc(job->frame_count, sizeof(struct timed_tally))),
                              .timers = need(calloc(job->timer_count, sizeof(arena_ref)))};
    begin(&writing);
    add_timers(&writing);
    add_work(&writing);
    if (rank >= job->first_storing_rank) {
        add_stored(&writing, LATE_FUNCTION, rank, 2);
        add_stored(&writing, FIRST_PLAIN_FUNCTION + PLAIN_FUNCTIONS - 1, 2, 1);
        add_stored(&writing, LATE_FUNCTION, 1, 1);
    }
    need(messages_write(rank, job->ranks) ? arena : NULL);
    add_up_timers(&writing);
    uint64_t jitter = writing.random; // apart, so that the other figures do not depend on it
    need(lateness_write(job, rank, writing.timers, writing.late_tally, &jitter) ? arena : NULL);
    end(&writing);
    free(writing.timers);
    free(writing.tallies);
    return writing.totals;
}
