#include "model/merge.h"

#include "base/text.h"
#include "model/job_memory.h"
#include "model/merge_extras.h"
#include "model/translate.h"

#include <math.h>
#include <string.h>

#define VARIOUS "various"

static text_id join_text(const struct merge *merge, text_id id) {
    return translate_text(merge->sum, merge->part, id);
}

static void warn_of_partial_metrics(const struct merge *merge, size_t earlier_metrics) {
    for (size_t i = 0; i < merge->sum->metrics.count; i++) {
        const char *name = text_of(merge->sum, merge->sum->metrics.items[i].name);
        if (i >= earlier_metrics || profile_find_metric(merge->part, name) == NO_ID)
            profile_warn(merge->sum, "Only some of the files have the metric '%s'.", name);
    }
}

static bool join_metrics(struct merge *merge, struct error *error) {
    size_t earlier_metrics = merge->sum->metrics.count;
    for (size_t i = 0; i < merge->part->metrics.count; i++) {
        struct metric own = merge->part->metrics.items[i];
        const char *name = text_of(merge->part, own.name);
        size_t known = merge->sum->metrics.count;
        merge->metrics[i] =
            profile_metric(merge->sum, name, own.meaning, own.unit, own.scale, own.flags);
        struct metric *metric = &merge->sum->metrics.items[merge->metrics[i]];
        if (merge->metrics[i] == known)
            metric->unit_name = join_text(merge, own.unit_name);
        if (metric->unit_name != join_text(merge, own.unit_name))
            return fail(error, "metric '%s' is in %s here, and in %s in an earlier file", name,
                        text_of(merge->part, own.unit_name),
                        text_of(merge->sum, metric->unit_name));
        if ((metric->flags ^ own.flags) & METRIC_CONCURRENT)
            return fail(error, "metric '%s' adds up over threads in only some of the files", name);
        metric->flags &= own.flags;
        metric->meaning = metric->meaning == own.meaning ? own.meaning : MEANING_PLAIN;
    }
    if (merge->earlier_ranks)
        warn_of_partial_metrics(merge, earlier_metrics);
    return true;
}

static void add_rank(struct rank *sum, struct rank part) {
    sum->wall += part.wall;
    sum->cpu += part.cpu;
    sum->startup += part.startup;
    sum->shutdown += part.shutdown;
    sum->paused += part.paused;
    sum->peak_memory = larger_of(sum->peak_memory, part.peak_memory);
    if (sum->host != part.host)
        sum->host = NO_TEXT;
}

// The sum's index for each of the part's ranks. The caller frees them.
static uint32_t *join_ranks(const struct merge *merge) {
    struct profile *sum = merge->sum;
    uint32_t *ids = allocate(merge->part->ranks.count, sizeof *ids);
    AUTO(id_map_free) struct id_map by_number = {0};
    for (uint32_t i = 0; !merge->as_rank && i < sum->ranks.count; i++)
        id_map_intern(&by_number, sum->ranks.items[i].number, i);
    for (size_t i = 0; i < merge->part->ranks.count; i++) {
        struct rank rank = merge->part->ranks.items[i];
        rank.host = join_text(merge, rank.host);
        if (merge->as_rank)
            rank.number = (uint32_t)sum->ranks.count;
        ids[i] = id_map_intern(&by_number, rank.number, (uint32_t)sum->ranks.count);
        if (ids[i] == sum->ranks.count)
            VECTOR_PUSH(sum->ranks, rank);
        else
            add_rank(&sum->ranks.items[ids[i]], rank);
    }
    return ids;
}

static uint32_t join_thread(struct profile *sum, struct id_map *known, struct thread thread) {
    uint32_t id =
        id_map_intern(known, id_pair(thread.rank, thread.number), (uint32_t)sum->threads.count);
    if (id == sum->threads.count)
        return profile_add_thread(sum, thread);
    struct thread *earlier = &sum->threads.items[id];
    if (earlier->pid != thread.pid || earlier->tid != thread.tid)
        earlier->pid = earlier->tid = 0;
    if (earlier->name != thread.name)
        earlier->name = NO_TEXT;
    if (heap_was_recorded(thread.heap.state) || heap_was_recorded(earlier->heap.state))
        earlier->heap.state = HEAP_IS_A_SUM;
    return id;
}

static void join_threads(struct merge *merge) {
    struct profile *sum = merge->sum;
    const uint32_t *ranks = merge->ranks = join_ranks(merge);
    AUTO(id_map_free) struct id_map known = {0};
    for (uint32_t i = 0; !merge->as_rank && i < sum->threads.count; i++)
        id_map_intern(&known, id_pair(sum->threads.items[i].rank, sum->threads.items[i].number), i);
    for (size_t i = 0; i < merge->part->threads.count; i++) {
        struct thread thread = merge->part->threads.items[i];
        thread.rank = ranks[thread.rank];
        thread.name = join_text(merge, thread.name);
        merge->threads[i] = join_thread(sum, &known, thread);
    }
    if (merge->as_rank)
        merge->main_thread = merge->part->threads.count
                                 ? merge->threads[0]
                                 : profile_add_thread(sum, (struct thread){.rank = ranks[0]});
}

static void join_facts(const struct merge *merge) {
    const struct profile *part = merge->part;
    for (size_t i = 0; i < part->facts.count; i++) {
        const char *key = text_of(part, part->facts.items[i].key);
        const char *value = text_of(part, part->facts.items[i].value);
        const char *earlier = profile_fact(merge->sum, key);
        if (earlier && !strcmp(key, FACT_DATE))
            value = strcmp(earlier, value) < 0 ? earlier : value;
        else if (earlier && strcmp(earlier, value) != 0)
            value = VARIOUS;
        profile_set_fact(merge->sum, key, value);
    }
}

// Amounts add and peaks do not. Anything else, such as a rate, is known only where all agree.
static double combine_counter(const char *name, enum unit unit, double a, double b) {
    if (text_starts_with(name, "peak"))
        return larger_of(a, b);
    if (unit == UNIT_COUNT || unit == UNIT_SECONDS || unit == UNIT_BYTES)
        return a + b;
    return a == b ? a : NAN;
}

static void join_counters(const struct merge *merge) {
    struct profile *sum = merge->sum;
    const struct profile *part = merge->part;
    for (size_t i = 0; i < sum->counters.count; i++) {
        struct counter *counter = &sum->counters.items[i];
        const char *name = text_of(sum, counter->name);
        counter->value = combine_counter(name, unit_named(text_of(sum, counter->unit)),
                                         counter->value, profile_counter(part, name));
    }
    for (size_t i = 0; i < part->counters.count; i++) {
        struct counter counter = part->counters.items[i];
        counter.name = join_text(merge, counter.name);
        counter.unit = join_text(merge, counter.unit);
        size_t id = 0;
        while (id < sum->counters.count && sum->counters.items[id].name != counter.name)
            id++;
        if (id == sum->counters.count) {
            counter.value = merge->earlier_ranks ? NAN : counter.value;
            VECTOR_PUSH(sum->counters, counter);
        } else if (sum->counters.items[id].unit != counter.unit) {
            sum->counters.items[id].value = NAN;
        }
    }
}

// A part that becomes a rank has counted its events under that rank's number.
static void join_notes(const struct merge *merge) {
    for (size_t i = 0; i < merge->part->notes.count; i++) {
        struct note note = merge->part->notes.items[i];
        note.subject = join_text(merge, note.subject);
        note.other = join_text(merge, note.other);
        if (merge->as_rank && note.topic == NOTE_EVENT)
            note.figures[EVENT_RANK] = (double)merge->earlier_ranks;
        profile_note(merge->sum, note);
    }
}

static void join_description(const struct merge *merge) {
    struct profile *sum = merge->sum;
    const struct profile *part = merge->part;
    text_id format = join_text(merge, part->format);
    sum->format =
        merge->earlier_ranks && sum->format != format ? profile_text(sum, VARIOUS) : format;
    sum->complete &= part->complete;
    join_facts(merge);
    join_counters(merge);
    join_notes(merge);
    if (merge->earlier_ranks)
        job_memory_note_sum(sum);
}

bool profile_merge(struct profile *sum, const struct profile *part, bool as_rank,
                   struct error *error) {
    if (as_rank && part->ranks.count != 1)
        return fail(error, "it has %zu ranks already, so it cannot become one rank",
                    part->ranks.count);
    struct merge merge = {
        .sum = sum,
        .part = part,
        .as_rank = as_rank,
        .earlier_ranks = sum->ranks.count,
        .metrics = allocate(part->metrics.count, sizeof *merge.metrics),
        .threads = allocate(part->threads.count, sizeof *merge.threads),
    };
    join_description(&merge);
    merge.frames = translate_frames(sum, part);
    join_threads(&merge);
    bool ok = join_metrics(&merge, error) && merge_tables(&merge, error);
    if (ok)
        merge_extras(&merge);
    free(merge.ranks);
    free(merge.frames);
    free(merge.metrics);
    free(merge.threads);
    return ok;
}
