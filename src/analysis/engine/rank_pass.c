#include "analysis/engine/rank_pass.h"

#include "base/hash.h"
#include "base/progress.h"
#include "model/batches.h"

#include <math.h>
#include <string.h>

enum {
    SPREAD_FIELDS = sizeof(struct spread) / sizeof(double)
};

// NULL where they do not apply.
static struct summaries *summaries_for(const struct query *query) {
    struct summaries *summaries = query->profile->summaries;
    bool of_all = query->ranks.count == query->profile->ranks.count &&
                  !query->selection->threads.ranges.count;
    return of_all && (summaries->making || summaries->list.count) ? summaries : NULL;
}

static uint64_t key_of(const struct rank_pass *pass) {
    const struct query *query = pass->query;
    struct column first = query->table->columns.items[0];
    const uint64_t facts[] = {ANALYSIS_VERSION,
                              hash_bytes(pass->name, strlen(pass->name)),
                              id_pair(first.metric, first.role),
                              query->filters_paths + 2U * query->of_lead_threads,
                              hash_bytes(query->reach, query->table->nodes.count),
                              pass->width};
    uint64_t key = hash_bytes(facts, sizeof facts);
    for (size_t i = 0; i < COUNT_OF(pass->parts); i++) {
        struct key_part part = pass->parts[i];
        key = hash_word(key + (part.bytes ? hash_bytes(part.bytes, part.size) : 0));
    }
    return key;
}

// The leader's result becomes everyone's, so a pass is always one broadcast.
static void announce(struct team *team, void *result, size_t size) {
    struct buffer message = {0};
    if (team->size == 1)
        return;
    buffer_add(&message, result, team_leads(team) ? size : 0);
    if (team_broadcast(team, &message) && message.size == size)
        memcpy(result, message.data, size);
    buffer_free(&message);
}

static void *recall_or_work_out(const struct rank_pass *pass, uint32_t fields, size_t count,
                                void *(*work_out)(const struct rank_pass *)) {
    struct summaries *summaries = summaries_for(pass->query);
    uint64_t key = summaries ? key_of(pass) : 0;
    const double *known = summaries ? summaries_find(summaries, key, count) : NULL;
    size_t size = count * sizeof *known;
    void *result = known ? memcpy(reallocate(NULL, size, 1), known, size) : work_out(pass);
    announce(pass->query->profile->team, result, size);
    if (!known && summaries && summaries->making)
        summaries_add(summaries, (struct summary){key, fields, count, result});
    return result;
}

static void read_rank(const struct rank_pass *pass, struct share share, uint32_t index,
                      double *numbers) {
    progress_report("Adding up ranks", index - share.first, share.end - share.first);
    pass->read(pass->context, &pass->query->ranks.items[index], numbers);
}

static void *work_out_each_rank(const struct rank_pass *pass) {
    struct team *team = pass->query->profile->team;
    size_t ranks = pass->query->ranks.count, size = pass->width * sizeof(double);
    double *numbers = allocate(ranks, size);
    struct share share = own_share(ranks, team);
    for (uint32_t i = share.first; i < share.end; i++)
        read_rank(pass, share, i, numbers + i * pass->width);
    progress_end();
    AUTO(buffer_free) struct buffer message = {0};
    if (!team_leads(team)) {
        buffer_add(&message, numbers + share.first * pass->width, (share.end - share.first) * size);
        team_send(team, 0, &message);
    }
    for (uint32_t from = 1; team_leads(team) && from < team->size; from++)
        if (team_receive(team, from, &message))
            memcpy(numbers + share_of(ranks, from, team->size).first * pass->width, message.data,
                   message.size);
    return numbers;
}

bool rank_pass_is_summarised(const struct rank_pass *pass) {
    struct summaries *summaries = summaries_for(pass->query);
    return summaries &&
           summaries_find(summaries, key_of(pass), pass->query->ranks.count * pass->width);
}

double *rank_pass_each_rank(const struct rank_pass *pass) {
    return recall_or_work_out(pass, (uint32_t)pass->width, pass->query->ranks.count * pass->width,
                              work_out_each_rank);
}

struct batch_range {
    uint32_t first, count;
};

struct sum {
    struct batch_range batches;
    struct spread *spreads;
};

// Batches are added in aligned pairs, then pairs of pairs, and so on. The rounding of a sum is then
// the same however the batches are shared out.
struct sums {
    size_t width;
    VECTOR(struct sum) stack;
};

static void join_last_two(struct sums *sums) {
    struct sum later = sums->stack.items[--sums->stack.count];
    struct sum *earlier = &sums->stack.items[sums->stack.count - 1];
    for (size_t i = 0; i < sums->width; i++)
        spread_join(&earlier->spreads[i], &later.spreads[i]);
    earlier->batches.count += later.batches.count;
    free(later.spreads);
}

static void push_sum(struct sums *sums, struct sum sum) {
    VECTOR_PUSH(sums->stack, sum);
    while (sums->stack.count > 1) {
        const struct sum *last = &sums->stack.items[sums->stack.count - 1];
        uint32_t count = last->batches.count;
        if (last[-1].batches.count != count || last[-1].batches.first % (2 * count))
            break;
        join_last_two(sums);
    }
}

static void add_own_share(struct sums *sums, const struct rank_pass *pass) {
    const struct query *query = pass->query;
    struct share share = own_share(query->ranks.count, query->profile->team);
    AUTO_FREE double *numbers = allocate(pass->width, sizeof *numbers);
    for (uint32_t first = share.first; first < share.end; first += RANKS_PER_BATCH) {
        struct spread *spreads = allocate(pass->width, sizeof *spreads);
        for (uint32_t rank = first; rank < share.end && rank < first + RANKS_PER_BATCH; rank++) {
            read_rank(pass, share, rank, numbers);
            spreads_add(spreads, numbers, pass->width, query->ranks.items[rank].rank->number);
        }
        push_sum(sums, (struct sum){{first / RANKS_PER_BATCH, 1}, spreads});
    }
    progress_end();
}

static void send_sums(struct team *team, const struct sums *sums) {
    AUTO(buffer_free) struct buffer message = {0};
    for (size_t i = 0; i < sums->stack.count; i++) {
        const struct sum *sum = &sums->stack.items[i];
        buffer_add(&message, &sum->batches, sizeof sum->batches);
        buffer_add(&message, sum->spreads, sums->width * sizeof *sum->spreads);
    }
    team_send(team, 0, &message);
}

static void receive_sums(struct team *team, uint32_t from, struct sums *sums) {
    AUTO(buffer_free) struct buffer message = {0};
    size_t size = sums->width * sizeof(struct spread);
    team_receive(team, from, &message);
    for (size_t at = 0; at < message.size; at += sizeof(struct batch_range) + size) {
        struct sum sum = {.spreads = allocate(1, size)};
        memcpy(&sum.batches, message.data + at, sizeof sum.batches);
        memcpy(sum.spreads, message.data + at + sizeof sum.batches, size);
        push_sum(sums, sum);
    }
}

static void *work_out_spreads(const struct rank_pass *pass) {
    struct team *team = pass->query->profile->team;
    struct sums sums = {.width = pass->width};
    add_own_share(&sums, pass);
    if (!team_leads(team))
        send_sums(team, &sums);
    for (uint32_t from = 1; team_leads(team) && from < team->size; from++)
        receive_sums(team, from, &sums);
    while (sums.stack.count > 1)
        join_last_two(&sums);
    struct spread *spreads =
        sums.stack.count ? sums.stack.items[0].spreads : allocate(sums.width, sizeof *spreads);
    VECTOR_FREE(sums.stack);
    return spreads;
}

static bool is_extreme(double value, double rank) {
    return isnan(value) ? isnan(rank) : rank >= 0 && rank < NO_ID;
}

struct spread *rank_pass_spreads(const struct rank_pass *pass) {
    struct spread *spreads =
        recall_or_work_out(pass, SPREAD_FIELDS, pass->width * SPREAD_FIELDS, work_out_spreads);
    // A file's summaries are input like any other.
    for (size_t i = 0; pass->query->profile->summaries->load && i < pass->width; i++)
        if (!is_extreme(spreads[i].min, spreads[i].min_rank) ||
            !is_extreme(spreads[i].max, spreads[i].max_rank)) {
            free(spreads);
            return work_out_spreads(pass);
        }
    return spreads;
}
