#include "analysis/memory/holders.h"

#include "analysis/engine/arrange.h"
#include "analysis/engine/culprit.h"
#include "analysis/memory/absence.h"
#include "analysis/memory/heap_peaks.h"
#include "model/job_memory.h"
#include "names/python.h"

#include <math.h>
#include <string.h>

#define TRACE 0.05 // of a holder's most

// One call in one of the user's functions.
struct site {
    struct culprit culprit;
    uint32_t outermost; // the path's first frame that is no timer, for a path without a culprit
    struct heap_amounts amounts;
};

typedef VECTOR(struct site) site_list;

static uint32_t outermost_frame(const struct query *query, uint32_t node) {
    uint32_t frame = NO_ID;
    for (; node != ROOT_NODE; node = query->table->nodes.items[node].parent)
        if (!is_timed(function_of(query->profile, query->table->nodes.items[node].frame)->kind))
            frame = query->table->nodes.items[node].frame;
    return frame;
}

static struct site site_of(const struct query *query, struct culprit culprit, uint32_t node) {
    return (struct site){.culprit = culprit,
                         .outermost =
                             culprit.frame == NO_ID ? outermost_frame(query, node) : NO_ID};
}

// Imports are a start-up, even where they take most of a short run.
static bool imports(const struct profile *profile, struct culprit culprit) {
    return culprit.call != NO_ID && !strcmp(frame_name(profile, culprit.call), PYTHON_IMPORT);
}

static site_list gather_sites(const struct heap_reader *reader, const struct query_rank *rank,
                              uint32_t leader) {
    const struct query *query = reader->query;
    AUTO_FREE struct culprit *culprits = culprits_of(query);
    AUTO(dictionary_free) struct dictionary known = {0};
    site_list sites = {0};
    for (size_t i = 0; i < rank->series.count; i++) {
        if (heap_leader_of(reader, rank->series.items[i]) != leader)
            continue;
        const struct series *series = table_values(query->table, rank->series.items[i]);
        for (size_t cell = 0; cell < series->nodes.count; cell++) {
            struct heap_amounts amounts =
                heap_cell(reader, series, cell, &query->profile->threads.items[leader].heap);
            if (!(amounts.allocated > 0 || amounts.peak > 0 || amounts.at_end > 0))
                continue;
            uint32_t node = series->nodes.items[cell];
            struct site site = site_of(query, culprits[node], node);
            if (imports(query->profile, site.culprit))
                amounts.growth = amounts.growth_held = 0;
            const uint32_t key[] = {site.culprit.frame, site.culprit.call, site.outermost};
            uint32_t id = dictionary_intern(&known, key, sizeof key);
            if (id == sites.count)
                VECTOR_PUSH(sites, site);
            heap_amounts_add(&sites.items[id].amounts, &amounts);
        }
    }
    return sites;
}

static int by_falling_amounts(const struct heap_amounts *a, const struct heap_amounts *b) {
    return compare_falling(a->peak, b->peak) ?: compare_falling(a->at_end, b->at_end) ?: compare_falling(a->allocated, b->allocated);
}

static int by_falling_site(const void *left, const void *right) {
    const struct site *a = left, *b = right;
    return by_falling_amounts(&a->amounts, &b->amounts)
               ?: (a->culprit.frame > b->culprit.frame) - (a->culprit.frame < b->culprit.frame);
}

static const char *name_without_culprit(const struct profile *profile, uint32_t outermost) {
    const struct function *function = outermost == NO_ID ? NULL : function_of(profile, outermost);
    const char *name = function ? text_of(profile, function->name) : "";
    return *name == '[' ? name : "[outside your code]";
}

static struct holder name_site(struct memory *memory, const struct query *query,
                               const struct site *site) {
    const struct profile *profile = query->profile;
    if (site->culprit.frame == NO_ID)
        return (struct holder){.name = name_without_culprit(profile, site->outermost)};
    struct frame frame = profile->frames.items[site->culprit.frame];
    const struct function *function = function_of(profile, site->culprit.frame);
    return (struct holder){.name = listing_take(&memory->texts, culprit_name(query, site->culprit)),
                           .module = module_name(profile, function->module),
                           .file = frame.line ? text_of(profile, frame.file) : NULL,
                           .line = frame.line,
                           .call =
                               listing_take(&memory->texts, culprit_call(query, site->culprit))};
}

static enum fate fate_of(const struct heap_amounts *amounts) {
    if (amounts->growth > 0 && amounts->growth >= 0.5 * fmax(amounts->peak, amounts->at_end))
        return amounts->growth_held >= 0.5 * amounts->growth ? FATE_GROWS : FATE_GREW;
    if (amounts->at_end <= TRACE * amounts->peak)
        return FATE_FREED;
    return amounts->at_end < (1 - TRACE) * amounts->peak ? FATE_PARTLY_HELD : FATE_HELD;
}

static void fill_holder(struct holder *holder, const struct heap_amounts *amounts) {
    holder->peak = amounts->peak;
    holder->at_end = amounts->at_end;
    holder->allocated = amounts->allocated;
    holder->mapped = amounts->mapped;
    holder->peak_error = round(sqrt(amounts->peak_variance));
    holder->at_end_error = round(sqrt(amounts->at_end_variance));
    holder->allocated_error = round(sqrt(amounts->allocated_variance));
    holder->growth = amounts->growth;
    holder->growth_began = amounts->growth_began;
    holder->growth_ended = amounts->growth_ended;
    holder->growth_steps = amounts->growth_is_sampled ? 0 : amounts->growth_steps;
    holder->fate = fate_of(amounts);
}

static int by_falling_peak(const void *left, const void *right) {
    const struct holder *a = left, *b = right;
    return compare_falling(a->peak, b->peak) ?: compare_falling(a->at_end, b->at_end) ?: compare_falling(a->allocated, b->allocated) ?: strcmp(a->name, b->name);
}

// A holder takes its line and its call from its largest site.
static void list_holders(struct memory *memory, const struct query *query, site_list *sites,
                         bool by_line) {
    AUTO(dictionary_free) struct dictionary known = {0};
    AUTO_FREE struct heap_amounts *sums = allocate(sites->count, sizeof *sums);
    struct heap_amounts all = {0};
    if (sites->count)
        qsort(sites->items, sites->count, sizeof *sites->items, by_falling_site);
    for (const struct site *site = sites->items; site && site < sites->items + sites->count;
         site++) {
        struct holder holder = name_site(memory, query, site);
        uint32_t frame = site->culprit.frame;
        AUTO_FREE char *key =
            format_text("%s\n%s\n%u\n%u", holder.name, holder.module ?: "",
                        frame == NO_ID ? NO_TEXT : function_of(query->profile, frame)->file,
                        by_line ? holder.line : 0);
        uint32_t id = dictionary_intern(&known, key, strlen(key));
        if (id == memory->holders.count)
            VECTOR_PUSH(memory->holders, holder);
        heap_amounts_add(&sums[id], &site->amounts);
        heap_amounts_add(&all, &site->amounts);
    }
    for (size_t i = 0; i < memory->holders.count; i++)
        fill_holder(&memory->holders.items[i], &sums[i]);
    if (memory->holders.count)
        qsort(memory->holders.items, memory->holders.count, sizeof(struct holder), by_falling_peak);
    memory->peak = all.peak;
    memory->peak_error = round(sqrt(all.peak_variance));
    memory->at_end = all.at_end;
    memory->allocated = all.allocated;
}

static void describe_process(struct memory *memory, const struct query *query,
                             const struct thread *leader) {
    const struct profile *profile = query->profile;
    const struct process_heap *heap = &leader->heap;
    memory->known = true;
    memory->running = heap->state == HEAP_IS_RUNNING;
    memory->rank = profile->ranks.items[leader->rank].number;
    memory->pid = leader->pid;
    memory->process = leader->name ? text_of(profile, leader->name) : NULL;
    memory->ranks = (double)query->ranks.count;
    memory->began = heap->began;
    memory->ended = heap->ended;
    memory->peak_time = heap->peak_time;
    memory->resident = heap->resident > 0 ? heap->resident : NAN;
    if (heap->caveats & HEAP_MAY_MISS_NEW)
        VECTOR_PUSH(memory->texts.warnings,
                    "The program has its own operator new. What that does not take from malloc or "
                    "mmap is not seen.");
    if (selection_splits_ranks(query->selection) || isnan(memory->resident))
        return;
    memory->unexplained = fmax(memory->resident - memory->peak, 0);
    if (heap->state == HEAP_IS_FINAL)
        memory->untouched = fmax(memory->peak - memory->resident, 0);
}

// A file's summaries are input like any other.
static uint32_t checked_leader(const struct query *query, size_t rank, double leader) {
    const struct profile *profile = query->profile;
    if (!(leader >= 0 && leader < (double)profile->threads.count))
        return NO_ID;
    const struct thread *thread = &profile->threads.items[(uint32_t)leader];
    return &profile->ranks.items[thread->rank] == query->ranks.items[rank].rank ? (uint32_t)leader
                                                                                : NO_ID;
}

struct choice {
    size_t rank; // among the query's
    uint32_t leader;
};

static struct choice choose_process(const struct heap_reader *reader, bool by_growth) {
    const struct query *query = reader->query;
    AUTO_FREE struct rank_heap *heaps = rank_heaps_of(reader);
    struct choice highest = {0, NO_ID}, growing = {0, NO_ID};
    double peak = -1, growth = 0;
    for (size_t i = 0; i < query->ranks.count; i++) {
        if (heaps[i].peak > peak) {
            peak = heaps[i].peak;
            highest = (struct choice){i, checked_leader(query, i, heaps[i].peak_leader)};
        }
        if (heaps[i].growth > growth) {
            growth = heaps[i].growth;
            growing = (struct choice){i, checked_leader(query, i, heaps[i].growth_leader)};
        }
    }
    return by_growth && growing.leader != NO_ID ? growing : highest;
}

static void describe_job(struct memory *memory, const struct profile *profile,
                         const struct selection *selection) {
    const struct number_list *chosen = &selection->ranks;
    *memory = (struct memory){0};
    memory->peak = memory->peak_error = memory->peak_time = memory->at_end = NAN;
    memory->allocated = memory->began = memory->ended = memory->peak_memory = NAN;
    memory->resident = memory->unexplained = memory->untouched = NAN;
    struct job_memory job = job_memory_of(profile);
    memory->job_peak_memory = job.peak;
    memory->job_at_least = job.at_least;
    for (size_t i = 0; i < profile->ranks.count; i++)
        if (number_list_admits(chosen, profile->ranks.items[i].number))
            memory->peak_memory = fmax(memory->peak_memory, profile->ranks.items[i].peak_memory);
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        memory->processes += heap_was_recorded(thread->heap.state) &&
                             number_list_admits(chosen, profile->ranks.items[thread->rank].number);
    }
}

static void explain_absence(struct memory *memory, char *why) {
    memory->why_unknown = listing_take(&memory->texts, why);
    VECTOR_PUSH(memory->texts.warnings, memory->why_unknown);
}

static bool measure(struct memory *memory, const struct profile *profile,
                    const struct selection *selection, bool by_growth, struct error *error) {
    describe_job(memory, profile, selection);
    if (profile_metric_for(profile, MEANING_HEAP_PEAK) == NO_ID) {
        listing_add_warnings(&memory->texts, profile, true);
        explain_absence(memory, heap_absence(profile));
        return true;
    }
    struct selection of_heap;
    AUTO(query_close) struct query query = {0};
    if (!query_open_heap(&query, profile, selection, &of_heap, error))
        return false;
    listing_start(&memory->texts, &query);
    AUTO(heap_reader_close) struct heap_reader reader = heap_reader_open(&query);
    struct choice choice = choose_process(&reader, by_growth);
    // While a team makes its passes, the chosen rank's cells are with one member alone.
    if (choice.leader == NO_ID || profile->summaries->making) {
        explain_absence(memory, memory->texts.selection
                                    ? copy_text("Nothing that is selected has a recorded heap.")
                                    : heap_absence(profile));
        return true;
    }
    site_list sites = gather_sites(&reader, &query.ranks.items[choice.rank], choice.leader);
    list_holders(memory, &query, &sites, selection->grouping == BY_LINE);
    VECTOR_FREE(sites);
    describe_process(memory, &query, &profile->threads.items[choice.leader]);
    const char *left_out = listing_take(&memory->texts, heap_left_out(profile));
    if (left_out)
        VECTOR_PUSH(memory->texts.warnings, left_out);
    return true;
}

bool memory_of(struct memory *memory, const struct profile *profile,
               const struct selection *selection, struct error *error) {
    return measure(memory, profile, selection, false, error);
}

bool memory_of_growth(struct memory *memory, const struct profile *profile,
                      const struct selection *selection, struct error *error) {
    return measure(memory, profile, selection, true, error);
}

void memory_free(struct memory *memory) {
    VECTOR_FREE(memory->holders);
    listing_free(&memory->texts);
}
