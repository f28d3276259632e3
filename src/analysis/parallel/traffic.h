// Who sends how much to whom, in point-to-point messages. Selections choose the senders.
#ifndef NESTPROF_ANALYSIS_PARALLEL_TRAFFIC_H
#define NESTPROF_ANALYSIS_PARALLEL_TRAFFIC_H

#include "analysis/engine/listing.h"
#include "model/messages.h"

enum {
    MATRIX_BINS = 64
};

struct volume {
    double messages, bytes;
};

struct rank_pair {
    uint32_t from, to; // ranks' numbers
    struct volume sent;
};

struct size_count {
    double up_to, messages; // bytes; they are larger than half of that
};

// A bin holds `width` ranks in a row, from rank 0 on.
struct traffic_matrix {
    uint32_t width, last_rank;
    struct volume cells[MATRIX_BINS][MATRIX_BINS]; // by sender, then receiver
};

// Sums over the chosen ranks.
struct traffic {
    bool known;
    struct volume all, unlisted, outside; // the first includes the others; NAN unless known
    size_t pair_count;                    // before the limit
    VECTOR(struct rank_pair) pairs;       // by falling bytes
    VECTOR(struct size_count) sizes;      // rising, without the empty classes
    struct traffic_matrix *matrix;
    struct listing texts; // has the selection in words, and the warnings
};

// Keeps the `limit` largest pairs, or all with 0. Free the result even after a failure.
bool traffic_of(struct traffic *traffic, const struct profile *profile,
                const struct selection *selection, size_t limit, struct error *error);
void traffic_free(struct traffic *traffic);

// The messages of the query's ranks in each class, by a rank pass. All 0 where none were counted.
void sizes_of_messages(const struct query *query, double messages[SIZE_CLASSES]);

#endif
