#include "pack/part.h"

#include "base/cursor.h"
#include "base/progress.h"
#include "base/text.h"
#include "formats/nprof/nprof.h"
#include "rundir/facts/run_facts.h"
#include "rundir/tables/creators.h"
#include "rundir/tables/events.h"
#include "rundir/tables/heap.h"
#include "rundir/tables/instruction_mix.h"
#include "rundir/tables/lateness.h"
#include "rundir/tables/messages.h"
#include "rundir/tables/timer_notes.h"
#include "rundir/tables/waits.h"
#include "rundir/tables/workers.h"

#include <math.h>

struct reading {
    struct profile *profile;
    struct samples samples;
    struct timers timers;
    struct heaps heaps;
    struct timelines timelines;
    struct timer_notes notes;
    struct function_parts parts;
    struct rank_jobs jobs;
    struct rank_events events;
    uint32_t rank, threads_in_rank;
    struct id_map main_threads; // of this rank, by process; its leaders are process NO_ID
};

static uint32_t add_thread(struct reading *reading, int32_t pid, int32_t tid) {
    struct thread thread = {.rank = reading->rank,
                            .number = reading->threads_in_rank++,
                            .pid = (uint32_t)pid,
                            .tid = (uint32_t)tid};
    return profile_add_thread(reading->profile, thread);
}

// A process's main thread stays one thread across exec, and thread 0 stays one across jobs.
static uint32_t main_thread_of(struct reading *reading, const struct order *order) {
    uint32_t process = order->leads ? NO_ID : order->image.process;
    uint32_t thread = id_map_find(&reading->main_threads, process);
    int32_t pid = order->image.header.pid;
    return thread != NO_ID
               ? thread
               : id_map_intern(&reading->main_threads, process, add_thread(reading, pid, pid));
}

static double seconds_into_run(const struct order *order, double moment_ns) {
    double start_ns = order->end_of_delay_ns > 0 ? order->end_of_delay_ns : order->run_start_ns;
    return fmax(round((moment_ns - start_ns) / 1e3), 0) / 1e6;
}

// A main thread may have several records, of which the later have the last word on its cores.
static void describe_life(struct thread *thread, const struct order *order,
                          const struct arena_clocks *clocks) {
    if (!clocks)
        return;
    double end_ns = clocks->end_ns ? (double)clocks->end_ns : order->last_known_ns;
    double start = seconds_into_run(order, (double)clocks->start_ns);
    thread->start = thread->end > 0 ? fmin(thread->start, start) : start;
    thread->end = fmax(fmax(thread->end, start), seconds_into_run(order, end_ns));
    if (!clocks->allowed_cores)
        return;
    thread->allowed_cores = clocks->allowed_cores;
    thread->first_core = clocks->first_core;
    thread->last_core = clocks->last_core;
    thread->cores_seen = (uint32_t)__builtin_popcountll(clocks->cores_seen);
    thread->host_cores = order->image.header.host_cores;
}

// The result is as `struct wall` takes it.
static struct id_map add_threads(struct reading *reading, const struct order *order,
                                 const struct arena_file *file) {
    int32_t pid = order->image.header.pid;
    uint32_t main_thread = main_thread_of(reading, order);
    struct id_map threads = {0};
    id_map_intern(&threads, 0, main_thread);
    for (size_t i = 0; i < file->threads.count; i++) {
        const struct arena_thread *thread = file->threads.items[i];
        uint32_t id = thread->tid == pid ? main_thread : add_thread(reading, pid, thread->tid);
        reading->profile->threads.items[id].name =
            thread->tid ? profile_bytes(reading->profile, thread->name, sizeof thread->name)
                        : profile_text(reading->profile, "[later threads]");
        describe_life(&reading->profile->threads.items[id], order, arena_thread_clocks(thread));
        id_map_intern(&threads, arena_ref_of(file, thread), id);
    }
    for (size_t i = 0; i < file->thread_names.count; i++) {
        const struct arena_thread_name *name = file->thread_names.items[i];
        reading->profile->threads.items[id_map_find(&threads, name->thread)].name =
            profile_text(reading->profile, name->text);
    }
    return threads;
}

static void hang_threads(struct reading *reading, const struct arena_file *file,
                         const struct id_map *threads, struct creator_calls *calls) {
    struct table *table = reading->samples.table;
    if (!table->columns.count)
        return;
    AUTO(stacks_free)
    struct stacks stacks = {.profile = reading->profile,
                            .symbolizer = reading->samples.symbolizer,
                            .table = table,
                            .file = file,
                            .entries = &reading->timelines.image,
                            .instructions = &reading->samples.instructions};
    hang_under_creators(&stacks, threads, calls);
    hang_workers(&stacks, threads, &reading->parts);
}

static void read_image(struct reading *reading, const struct order *order) {
    struct profile *profile = reading->profile;
    const struct image *image = &order->image;
    struct arena_file file;
    struct error damage;
    if (!image_read(image, &file, &damage)) {
        profile->complete = false;
        profile_warn(profile, "Only part of a file of the run could be read (%s: %s).",
                     text_base_name(image->path), damage.message);
    }
    if (file.command && order->may_name_program && !profile_fact(profile, FACT_PROGRAM))
        describe_command(profile, file.command);
    AUTO(id_map_free) struct id_map threads = add_threads(reading, order, &file);
    struct timer_paths paths;
    timer_paths_build(&paths, profile, &image->header, &file, order->unseen_ns);
    struct wall wall = {.profile = profile,
                        .table = reading->samples.table,
                        .header = &image->header,
                        .file = &file,
                        .threads = &threads,
                        .last_known_ns = order->last_known_ns,
                        .end_of_delay_ns = order->end_of_delay_ns};
    samples_add(&reading->samples, &image->header, &paths, &wall);
    timelines_add_image(&reading->timelines, &wall, order->axis_start_ns, order->leads);
    events_add(&reading->events, &reading->samples, &wall);
    double *unwatched_ns = &reading->samples.totals.unwatched_ns, before_ns = *unwatched_ns;
    waits_add(&reading->samples, image, &paths, &wall, &reading->timelines);
    // The clocks of a killed worker lack its last wait for a core, which its samples have seen.
    double blocked_ns = wall_finish(&wall).ns;
    *unwatched_ns = fmin(*unwatched_ns, before_ns + round(blocked_ns));
    struct creator_calls calls = {0};
    hang_threads(reading, &file, &threads, &calls);
    instruction_mix_end_image(&reading->samples.instructions, profile, reading->rank,
                              reading->samples.table);
    heaps_add(&reading->heaps,
              &(struct heap_source){image, &paths, &threads, order->run_start_ns,
                                    order->last_known_ns, &reading->parts, &calls});
    id_map_free(&calls.node_of_thread);
    timers_add(&reading->timers, &paths, &threads);
    lateness_add(&reading->jobs, &reading->samples, &image->header, &paths);
    timer_notes_add(&reading->notes, profile, &image->header, &file);
    messages_add(profile, reading->rank, order->first_rank, &file);
    timer_paths_free(&paths);
    arena_file_free(&file);
}

static void read_rank(struct reading *reading, const struct order *orders, size_t count) {
    struct profile *profile = reading->profile;
    uint32_t first_thread = (uint32_t)profile->threads.count;
    double sampled_before = sampled_ns(&reading->samples.totals);
    reading->rank = profile_add_rank(profile, orders->rank);
    reading->threads_in_rank = 0;
    reading->jobs = (struct rank_jobs){.index = reading->rank, .number = orders->number};
    struct rank *rank = &profile->ranks.items[reading->rank];
    rank->wall = orders->rank_wall + orders->rank_delayed; // as the timers have it
    for (size_t i = 0; i < count; i++)
        if (orders[i].leads)
            main_thread_of(reading, &orders[i]);
    for (size_t i = 0; i < count; i++)
        read_image(reading, &orders[i]);
    timelines_end_rank(&reading->timelines, profile, reading->rank);
    events_end_rank(&reading->events, profile, orders->number);
    timers_end_rank(&reading->timers, first_thread);
    if (orders->rank_delayed > 0)
        rank->wall = orders->rank_wall;
    double sampled = sampled_ns(&reading->samples.totals) - sampled_before;
    rank->cpu = reading->samples.on_wall_clock ? 0 : sampled * 1e-9;
    id_map_free(&reading->main_threads);
}

static bool end_batch(struct part *part, struct reading *reading, struct spooled *spooled,
                      struct error *error) {
    samples_end_batch(&reading->samples);
    heaps_end_batch(&reading->heaps);
    VECTOR_PUSH(part->batches, reading->samples.totals);
    reading->samples.totals = (struct sample_totals){0};
    return spooled_take(spooled, part->profile, error);
}

bool part_read(struct part *part, const struct orders *orders, struct spooled *spooled,
               struct error *error) {
    struct profile *profile = profile_new("");
    struct symbolizer *symbolizer = symbolizer_new(profile);
    struct reading reading = {.profile = profile};
    *part = (struct part){.profile = profile};
    reading.samples = samples_begin(profile, symbolizer, orders->sampling.clock);
    reading.timers = timers_begin(profile, symbolizer, &orders->counters);
    reading.heaps = heaps_begin(profile, symbolizer);
    const struct order *list = orders->list.items;
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < orders->list.count; first = end) {
        progress_report("Reading", first, orders->list.count);
        while (end < orders->list.count && list[end].rank == list[first].rank)
            end++;
        read_rank(&reading, list + first, end - first);
        if (end == orders->list.count || list[end].rank % RANKS_PER_BATCH == 0)
            ok = end_batch(part, &reading, spooled, error);
    }
    progress_end();
    part->timers = reading.timers.totals;
    part->misuses = timer_notes_finish(&reading.notes);
    heaps_free(&reading.heaps);
    VECTOR_FREE(reading.parts.flags);
    symbolizer_free(symbolizer);
    for (size_t i = 0; i < profile->tables.count; i++)
        id_map_free(&profile->tables.items[i]->child_of);
    return ok;
}

void part_free(struct part *part) {
    profile_free(part->profile);
    VECTOR_FREE(part->batches);
    buffer_free(&part->misuses);
    *part = (struct part){0};
}

bool part_encode(const struct part *part, struct buffer *message, struct error *error) {
    buffer_add(message, &part->timers, sizeof part->timers);
    buffer_add_varint(message, part->batches.count);
    buffer_add(message, part->batches.items, part->batches.count * sizeof *part->batches.items);
    buffer_add_varint(message, part->misuses.size);
    buffer_add(message, part->misuses.data, part->misuses.size);
    return nprof_encode(part->profile, message, error);
}

bool part_decode(struct part *part, const struct buffer *message, struct error *error) {
    struct cursor in = cursor_over(message->data, message->size);
    *part = (struct part){0};
    cursor_copy(&in, &part->timers, sizeof part->timers);
    part->batches.count = cursor_count(&in, sizeof *part->batches.items);
    VECTOR_RESERVE(part->batches, part->batches.count);
    cursor_copy(&in, part->batches.items, part->batches.count * sizeof *part->batches.items);
    size_t size = cursor_count(&in, 1);
    cursor_copy(&in, buffer_extend(&part->misuses, size), size);
    return cursor_check(&in, error) &&
           (part->profile = nprof_read(in.bytes + in.offset, cursor_left(&in), error));
}
