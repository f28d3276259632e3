#include "analysis/engine/mix.h"

#include "analysis/engine/rank_pass.h"
#include "base/buffer.h"
#include "base/quantity.h"
#include "model/instruction_mix.h"
#include "model/window.h"

#include <math.h>
#include <string.h>

#define LEAST_SAMPLES 10  // behind a share
#define HOT_SHARE 0.001   // of all samples; it keeps the pass over many ranks small
#define LEAST_DECODED 0.9 // of a row's own samples, since the rest may be of another kind

// A hot row's counts: one for each enum floating_point, and then these.
enum {
    COUNT_MEMORY = FLOATING_KINDS,
    COUNT_DIVISION,
    COUNTS
};

struct counting {
    const struct query *query;
    const struct plan *plan;
    uint32_t *slot_of_row; // or NO_ID
    size_t slots;
    size_t *counted; // by slot: the latest record that it has, from 1
    size_t records;
    bool *is_chosen; // by thread
};

static void count_record(struct counting *counting, const struct sampled_instructions *record,
                         double *numbers) {
    const struct node *nodes = counting->query->table->nodes.items;
    const struct frame *frames = counting->query->profile->frames.items;
    counting->records++;
    for (uint32_t node = record->node; node != ROOT_NODE; node = nodes[node].parent) {
        uint32_t row = counting->plan->self_row[node];
        uint32_t slot = row == NO_ID ? NO_ID : counting->slot_of_row[row];
        if (slot != NO_ID && counting->counted[slot] != counting->records) {
            double *counts = numbers + (size_t)slot * COUNTS;
            counting->counted[slot] = counting->records;
            counts[record->kind & INSTRUCTION_FLOATING] += record->samples;
            counts[COUNT_MEMORY] += record->kind & INSTRUCTION_MEMORY ? record->samples : 0;
            counts[COUNT_DIVISION] += record->kind & INSTRUCTION_DIVISION ? record->samples : 0;
        }
        if (!(frames[nodes[node].frame].flags & FRAME_INLINED))
            break;
    }
}

static void read_rank(void *context, const struct query_rank *rank, double *numbers) {
    struct counting *counting = context;
    const struct query *query = counting->query;
    for (size_t i = 0; i < rank->series.count; i++)
        counting->is_chosen[query->table->series.items[rank->series.items[i]].thread] = true;
    size_t count;
    const struct sampled_instructions *records =
        extras_of(query->profile, &instruction_mix_kind,
                  (uint32_t)(rank->rank - query->profile->ranks.items), &count);
    memset(numbers, 0, counting->slots * COUNTS * sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        if (counting->is_chosen[records[i].thread] && query->reach[records[i].node] == REACH_CHOSEN)
            count_record(counting, &records[i], numbers);
}

static void take_counts(struct mix *mix, const struct spread *counts, double least) {
    double samples = 0, packed = 0, most = 0, bits = NAN;
    for (unsigned kind = 0; kind < FLOATING_KINDS; kind++)
        samples += counts[kind].sum;
    if (!(samples >= fmax(least, LEAST_SAMPLES)))
        return;
    for (unsigned kind = FLOATING_128; kind <= FLOATING_512; kind++) {
        packed += counts[kind].sum;
        if (counts[kind].sum > most) {
            most = counts[kind].sum;
            bits = 128U << (kind - FLOATING_128);
        }
    }
    double floating = packed + counts[FLOATING_SCALAR].sum + counts[FLOATING_SCALAR_IN_LOOP].sum;
    mix->samples = samples;
    mix->memory = counts[COUNT_MEMORY].sum / samples;
    mix->division = counts[COUNT_DIVISION].sum / samples;
    mix->scalar_loop = counts[FLOATING_SCALAR_IN_LOOP].sum / samples;
    if (floating >= LEAST_SAMPLES) {
        mix->vector = packed / floating;
        mix->vector_bits = bits;
    }
}

// NULL if the run's files were all there.
static const char *lost_binary(const struct profile *profile, struct listing *listing) {
    for (size_t i = 0; i < profile->modules.count; i++) {
        const struct module *module = &profile->modules.items[i];
        if (module->symbols == SYMBOLS_MISSING || module->symbols == SYMBOLS_CHANGED)
            return listing_text(listing,
                                "The instruction mix needs each binary as it ran, and %s was "
                                "missing or rebuilt when the run was read.",
                                text_of(profile, module->path));
    }
    return NULL;
}

static const char *why_no_records(const struct profile *profile, struct listing *listing) {
    const char *architecture = profile_fact(profile, FACT_ARCHITECTURE);
    if (isnan(profile_counter(profile, COUNTER_RATE_ASKED)) || !architecture)
        return "The instruction mix needs the samples of `nestprof run`, which this profile lacks.";
    if (strcmp(architecture, "x86_64") != 0)
        return listing_text(listing,
                            "The instruction mix is only for x86-64, and this run was on %s.",
                            architecture);
    if (profile_fact(profile, FACT_WINDOW))
        return "The instruction mix has no time axis: leave out --from and --until.";
#ifdef NESTPROF_HAS_ZYDIS
    return lost_binary(profile, listing)
               ?: "This profile has no instruction mix: no sample fell in a binary's code, or the "
                  "nestprof that packed it was too old or built without Zydis.";
#else
    return "The instruction mix needs Zydis, and this nestprof was built without it.";
#endif
}

void measure_mix(const struct query *query, const struct plan *plan, struct row *rows,
                 struct listing *listing) {
    const struct profile *profile = query->profile;
    if (!extras_exist(profile, &instruction_mix_kind)) {
        listing->mix_unknown = why_no_records(profile, listing);
        return;
    }
    if (query->table != extras_sample_table(profile) || query->reduced ||
        (listing->meaning != MEANING_CPU_TIME && listing->meaning != MEANING_WALL_TIME)) {
        listing->mix_unknown =
            "The instruction mix goes only with the samples of `cpu` and `wall`.";
        return;
    }
    listing->mix_unknown = lost_binary(profile, listing);
    AUTO_FREE uint32_t *slot_of_row = allocate(plan->row_count, sizeof *slot_of_row);
    AUTO_FREE size_t *counted = allocate(plan->row_count, sizeof *counted);
    AUTO_FREE bool *is_chosen = allocate(profile->threads.count, sizeof *is_chosen);
    struct counting counting = {query, plan, slot_of_row, .counted = counted,
                                .is_chosen = is_chosen};
    double least = fmax(LEAST_SAMPLES, HOT_SHARE * listing->samples);
    for (size_t i = 0; i < plan->row_count; i++)
        slot_of_row[i] = rows[i].total_samples >= least ? (uint32_t)counting.slots++ : NO_ID;
    if (!counting.slots)
        return;
    struct rank_pass pass = {
        .query = query,
        .name = "instruction mix",
        .parts = {{plan->self_row, query->table->nodes.count * sizeof *plan->self_row},
                  {slot_of_row, plan->row_count * sizeof *slot_of_row}},
        .width = counting.slots * COUNTS,
        .read = read_rank,
        .context = &counting};
    AUTO_FREE struct spread *counts = rank_pass_spreads(&pass);
    // The wall time also has samples of blocked threads, which run no instruction.
    double decoded = listing->meaning == MEANING_CPU_TIME ? LEAST_DECODED : 0;
    for (size_t i = 0; i < plan->row_count; i++)
        if (slot_of_row[i] != NO_ID)
            take_counts(&rows[i].mix, counts + (size_t)slot_of_row[i] * COUNTS,
                        decoded * rows[i].self_samples);
}

char *mix_in_words(const struct mix *mix) {
    if (isnan(mix->samples))
        return NULL;
    struct buffer words = {0};
    if (mix->vector > 0)
        buffer_printf(&words, "Its floating point is %s packed, mostly in %.0f bits. ",
                      in_percent(mix->vector).text, mix->vector_bits);
    else if (mix->vector == 0)
        buffer_add_text(&words, "Its floating point is scalar. ");
    buffer_printf(&words, "Of its own %s samples, %s are on memory accesses and %s on divisions.",
                  in_count(mix->samples).text, in_percent(mix->memory).text,
                  in_percent(mix->division).text);
    return buffer_take(&words);
}

void warn_of_unknown_mix(struct listing *listing) {
    if (listing->mix_unknown)
        VECTOR_PUSH(listing->warnings, listing->mix_unknown);
}
