#include "analysis/engine/listing.h"

#include "base/text.h"
#include "names/names.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

enum {
    NAME_IN_SENTENCE = 60
};

bool ranks_sum_peaks(const struct query *query) {
    const struct profile *profile = query->profile;
    if (query_metric(query)->meaning != MEANING_HEAP_PEAK)
        return false;
    for (size_t r = 0; r < query->ranks.count; r++) {
        const struct query_rank *rank = &query->ranks.items[r];
        const struct process_heap *first = NULL;
        for (size_t i = 0; i < rank->series.count; i++) {
            uint32_t thread = query->table->series.items[rank->series.items[i]].thread;
            const struct process_heap *heap = &profile->threads.items[thread].heap;
            first = first ?: heap;
            if (heap->state == HEAP_IS_A_SUM || heap->leader != first->leader)
                return true;
        }
    }
    return false;
}

static bool is_of_time(const struct profile *profile, const char *warning) {
    for (size_t i = 0; i < profile->warnings_of_time.count; i++)
        if (profile->warnings_of_time.items[i] == warning)
            return true;
    return false;
}

void listing_add_warnings(struct listing *listing, const struct profile *profile, bool of_heap) {
    for (size_t i = 0; i < profile->warnings.count; i++)
        if (!of_heap || !is_of_time(profile, profile->warnings.items[i]))
            VECTOR_PUSH(listing->warnings, profile->warnings.items[i]);
}

void listing_start(struct listing *listing, const struct query *query) {
    static const char *const words[MEANING_COUNT] = {[MEANING_CPU_TIME] = "CPU time",
                                                     [MEANING_WALL_TIME] = "wall time",
                                                     [MEANING_INSTRUCTIONS] = "instruction count",
                                                     [MEANING_LEAKED] = "leaked memory",
                                                     [MEANING_HEAP_PEAK] = "heap at the peak",
                                                     [MEANING_HEAP_LIVE] = "heap held at the end",
                                                     [MEANING_HEAP_ALLOCATED] = "heap allocated"};
    const struct profile *profile = query->profile;
    const struct metric *metric = &profile->metrics.items[query->metric];
    *listing = (struct listing){
        .metric = text_of(profile, metric->name),
        .unit_name = text_of(profile, metric->unit_name),
        .metric_words = words[metric->meaning] ?: text_of(profile, metric->name),
        .meaning = metric->meaning,
        .unit = metric->unit,
        .statistic = query->statistic,
        .grouping = query->selection->grouping,
        .rank_count = query->ranks.count,
        .total = NAN,
        .samples = NAN,
        .variance = NAN,
    };
    bool sums_ranks = query->statistic == STAT_SUM && query->ranks.count > 1;
    if ((metric->meaning == MEANING_HEAP_PEAK && sums_ranks) || ranks_sum_peaks(query))
        listing->metric_words = "heap of all processes, each at its own peak";
    listing_name_selection(listing, query->selection, profile);
    listing_add_warnings(listing, profile, is_of_heap(metric->meaning));
    for (size_t i = 0; i < query->warnings.count; i++)
        VECTOR_PUSH(listing->warnings, listing_copy(listing, query->warnings.items[i]));
}

void listing_name_selection(struct listing *listing, const struct selection *selection,
                            const struct profile *run) {
    listing->selection = listing_take(listing, selection_in_words(selection, run));
}

void listing_free(struct listing *listing) {
    VECTOR_FREE(listing->rows);
    VECTOR_FREE(listing->warnings);
    dictionary_free(&listing->texts);
    for (size_t i = 0; i < listing->blocks.count; i++)
        free(listing->blocks.items[i]);
    VECTOR_FREE(listing->blocks);
}

const char *listing_text(struct listing *listing, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return listing_take(listing, text);
}

const char *listing_copy(struct listing *listing, const char *text) {
    if (!text)
        return NULL;
    return dictionary_text(&listing->texts, dictionary_intern(&listing->texts, text, strlen(text)));
}

const char *listing_take(struct listing *listing, char *text) {
    const char *copy = listing_copy(listing, text);
    free(text);
    return copy;
}

const char *listing_short_name(struct listing *listing, const char *name) {
    AUTO_FREE char *printable = text_printable(name);
    return listing_take(listing, name_shorten(printable, NAME_IN_SENTENCE));
}

const char *function_at_line(struct listing *texts, const char *name, const char *file,
                             uint32_t line) {
    name = listing_short_name(texts, name);
    return file && line ? listing_text(texts, "%s (%s:%u)", name, text_base_name(file), line)
                        : name;
}

bool listing_adds_up(const struct listing *listing) {
    return listing->rank_count <= 1 || listing->statistic == STAT_MEAN ||
           listing->statistic == STAT_SUM;
}

struct label label_of_remainder(const char *name) {
    return (struct label){.name = name, .function = NO_ID, .kind = ROW_OTHER};
}

struct row row_unknown(struct label label) {
    struct row row = {.label = label, .mix = MIX_UNKNOWN};
    row.self = row.total = row.running = row.self_samples = row.total_samples = row.calls = NAN;
    row.min = row.max = row.min_rank = row.max_rank = row.ranks_present = NAN;
    row.self_variance = row.total_variance = NAN;
    row.parent_total = row.parent_calls = NAN;
    row.longest = row.thread_sum = row.overlap = row.sampled_self = row.sampled_total = NAN;
    return row;
}

void row_put_under(struct row *row, const struct row *parent) {
    row->depth = parent ? parent->depth + 1 : 0;
    row->parent_total = parent ? parent->total : NAN;
    row->parent_calls = parent ? parent->calls : NAN;
}
