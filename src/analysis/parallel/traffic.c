#include "analysis/parallel/traffic.h"

#include "analysis/engine/rank_pass.h"
#include "base/quantity.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum {
    PAIRS_BETWEEN_CUTS = 1 << 14
};

static void add_volume(struct volume *sum, struct volume more) {
    sum->messages += more.messages;
    sum->bytes += more.bytes;
}

static uint32_t index_of(const struct profile *profile, const struct query_rank *rank) {
    return (uint32_t)(rank->rank - profile->ranks.items);
}

static void read_sizes(void *context, const struct query_rank *rank, double *messages) {
    const struct profile *profile = context;
    size_t count;
    const struct sent_size *sizes =
        extras_of(profile, &extra_sent_sizes, index_of(profile, rank), &count);
    memset(messages, 0, SIZE_CLASSES * sizeof *messages);
    for (size_t i = 0; i < count; i++)
        messages[(size_t)sizes[i].size_class] += sizes[i].messages;
}

void sizes_of_messages(const struct query *query, double messages[SIZE_CLASSES]) {
    struct rank_pass pass = {query, "message sizes", .width = SIZE_CLASSES, .read = read_sizes,
                             .context = (void *)query->profile};
    AUTO_FREE struct spread *spreads =
        extras_exist(query->profile, &extra_sent_sizes) ? rank_pass_spreads(&pass) : NULL;
    for (size_t i = 0; i < SIZE_CLASSES; i++)
        messages[i] = spreads ? spreads[i].sum : 0;
}

// Widths are powers of two, which tend to match the ranks of a host.
static void make_room_for(struct traffic_matrix *matrix, uint32_t rank) {
    matrix->last_rank = rank > matrix->last_rank ? rank : matrix->last_rank;
    for (; rank / matrix->width >= MATRIX_BINS; matrix->width *= 2)
        for (size_t from = 0; from < MATRIX_BINS; from++)
            for (size_t to = 0; to < MATRIX_BINS; to++) {
                struct volume cell = matrix->cells[from][to];
                matrix->cells[from][to] = (struct volume){0};
                add_volume(&matrix->cells[from / 2][to / 2], cell);
            }
}

static int by_receiver(const void *left, const void *right) {
    const struct rank_pair *a = left, *b = right;
    return (a->to > b->to) - (a->to < b->to);
}

static int by_falling_volume(const void *left, const void *right) {
    const struct rank_pair *a = left, *b = right;
    if (a->sent.bytes != b->sent.bytes)
        return a->sent.bytes < b->sent.bytes ? 1 : -1;
    if (a->sent.messages != b->sent.messages)
        return a->sent.messages < b->sent.messages ? 1 : -1;
    return (a->from > b->from) - (a->from < b->from) ?: by_receiver(a, b);
}

static void keep_largest(struct traffic *traffic, size_t limit) {
    if (traffic->pairs.count)
        qsort(traffic->pairs.items, traffic->pairs.count, sizeof(struct rank_pair),
              by_falling_volume);
    if (limit && traffic->pairs.count > limit)
        traffic->pairs.count = limit;
}

// Several jobs or runs give one sender's pairs more than once.
static void join_repeats(struct traffic *traffic, size_t first) {
    struct rank_pair *pairs = traffic->pairs.items;
    if (first == traffic->pairs.count)
        return;
    qsort(pairs + first, traffic->pairs.count - first, sizeof *pairs, by_receiver);
    size_t last = first;
    for (size_t i = first + 1; i < traffic->pairs.count; i++)
        if (pairs[i].to == pairs[last].to)
            add_volume(&pairs[last].sent, pairs[i].sent);
        else
            pairs[++last] = pairs[i];
    traffic->pairs.count = last + 1;
    traffic->pair_count += last + 1 - first;
}

static void add_sender(struct traffic *traffic, uint32_t from, const struct sent *sent,
                       size_t count) {
    struct traffic_matrix *matrix = traffic->matrix;
    size_t first = traffic->pairs.count;
    make_room_for(matrix, from);
    for (size_t i = 0; i < count; i++) {
        struct volume volume = {sent[i].messages, sent[i].bytes};
        add_volume(&traffic->all, volume);
        if (sent[i].destination != TO_RANK) {
            add_volume(sent[i].destination == TO_OUTSIDE ? &traffic->outside : &traffic->unlisted,
                       volume);
            continue;
        }
        VECTOR_PUSH(traffic->pairs, (struct rank_pair){from, sent[i].to, volume});
        make_room_for(matrix, sent[i].to);
        add_volume(&matrix->cells[from / matrix->width][sent[i].to / matrix->width], volume);
    }
    join_repeats(traffic, first);
}

// Returns the number of ranks that were counted.
static size_t add_senders(struct traffic *traffic, const struct query *query, size_t limit) {
    size_t counted = 0;
    for (size_t i = 0; i < query->ranks.count; i++) {
        const struct query_rank *rank = &query->ranks.items[i];
        size_t count;
        const struct sent *sent =
            extras_of(query->profile, &extra_sent, index_of(query->profile, rank), &count);
        add_sender(traffic, rank->rank->number, sent, count);
        counted += count > 0;
        if (limit && traffic->pairs.count > 2 * limit + PAIRS_BETWEEN_CUTS)
            keep_largest(traffic, limit);
    }
    keep_largest(traffic, limit);
    return counted;
}

#define WARN(traffic, ...)                                                                         \
    VECTOR_PUSH((traffic)->texts.warnings, listing_text(&(traffic)->texts, __VA_ARGS__))

static void warn_of_part(struct traffic *traffic, struct volume part, const char *whither) {
    if (part.messages > 0)
        WARN(traffic, "The totals and sizes include %s message%s (%s) in no pair, sent to %s.",
             in_count(part.messages).text, plural(part.messages), in_bytes(part.bytes).text,
             whither);
}

static void add_warnings(struct traffic *traffic, const struct query *query, size_t counted) {
    if (counted < query->ranks.count)
        WARN(traffic, "The messages of %s of the %s ranks were not counted.",
             in_count((double)(query->ranks.count - counted)).text,
             in_count((double)query->ranks.count).text);
    if (selection_splits_ranks(query->selection))
        WARN(traffic,
             "Pairs, sizes and waits are of whole ranks, whichever threads or paths are chosen.");
    warn_of_part(traffic, traffic->unlisted,
                 "more peers than a rank has room to list, or unknown ones");
    warn_of_part(traffic, traffic->outside, "processes outside the sender's MPI_COMM_WORLD");
}

bool traffic_of(struct traffic *traffic, const struct profile *profile,
                const struct selection *selection, size_t limit, struct error *error) {
    *traffic = (struct traffic){0};
    AUTO(query_close) struct query query;
    if (!query_open(&query, profile, selection, error))
        return false;
    listing_start(&traffic->texts, &query);
    traffic->matrix = allocate(1, sizeof *traffic->matrix);
    traffic->matrix->width = 1;
    size_t counted = extras_exist(profile, &extra_sent) ? add_senders(traffic, &query, limit) : 0;
    traffic->known = counted > 0;
    if (!traffic->known) {
        traffic->all = traffic->unlisted = traffic->outside = (struct volume){NAN, NAN};
        WARN(traffic, "This profile has no messages between ranks. Only MPI jobs that `nestprof "
                      "run` records, in a release after 1.0.0, do.");
        return true;
    }
    double messages[SIZE_CLASSES];
    sizes_of_messages(&query, messages);
    for (unsigned i = 0; i < SIZE_CLASSES; i++)
        if (messages[i] > 0)
            VECTOR_PUSH(traffic->sizes, (struct size_count){size_class_limit(i), messages[i]});
    add_warnings(traffic, &query, counted);
    return true;
}

void traffic_free(struct traffic *traffic) {
    listing_free(&traffic->texts);
    VECTOR_FREE(traffic->pairs);
    VECTOR_FREE(traffic->sizes);
    free(traffic->matrix);
}
