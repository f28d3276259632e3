#include "analysis/survey.h"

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

static uint64_t key_of(const struct survey *survey) {
    const struct query *query = survey->query;
    struct column first = query->table->columns.items[0];
    const uint64_t facts[] = {hash_bytes(survey->name, strlen(survey->name)),
                              id_pair(first.metric, first.role), query->filters_paths,
                              hash_bytes(query->reach, query->table->nodes.count), survey->width};
    uint64_t key = hash_bytes(facts, sizeof facts);
    for (size_t i = 0; i < COUNT_OF(survey->parts); i++) {
        struct key_part part = survey->parts[i];
        key = hash_word(key + (part.bytes ? hash_bytes(part.bytes, part.size) : 0));
    }
    return key;
}

// The leader's result becomes everyone's, so a survey is always one broadcast.
static void announce(struct team *team, void *result, size_t size) {
    struct buffer message = {0};
    if (team->size == 1)
        return;
    buffer_add(&message, result, team_leads(team) ? size : 0);
    if (team_broadcast(team, &message) && message.size == size)
        memcpy(result, message.data, size);
    buffer_free(&message);
}

static void *recall_or_work_out(const struct survey *survey, uint32_t fields, size_t count,
                                void *(*work_out)(const struct survey *)) {
    struct summaries *summaries = summaries_for(survey->query);
    uint64_t key = summaries ? key_of(survey) : 0;
    const double *known = summaries ? summaries_find(summaries, key, count) : NULL;
    size_t size = count * sizeof *known;
    void *result = known ? memcpy(reallocate(NULL, size, 1), known, size) : work_out(survey);
    announce(survey->query->profile->team, result, size);
    if (!known && summaries && summaries->making)
        summaries_add(summaries, (struct summary){key, fields, count, result});
    return result;
}

static void read_rank(const struct survey *survey, struct share share, uint32_t index,
                      double *numbers) {
    progress_report("Adding up ranks", index - share.first, share.end - share.first);
    survey->read(survey->context, &survey->query->ranks.items[index], numbers);
}

static void *work_out_each_rank(const struct survey *survey) {
    struct team *team = survey->query->profile->team;
    size_t ranks = survey->query->ranks.count, size = survey->width * sizeof(double);
    double *numbers = allocate(ranks, size);
    struct share share = own_share(ranks, team);
    for (uint32_t i = share.first; i < share.end; i++)
        read_rank(survey, share, i, numbers + i * survey->width);
    progress_end();
    struct buffer message = {0};
    if (!team_leads(team)) {
        buffer_add(&message, numbers + share.first * survey->width,
                   (share.end - share.first) * size);
        team_send(team, 0, &message);
    }
    for (uint32_t from = 1; team_leads(team) && from < team->size; from++)
        if (team_receive(team, from, &message))
            memcpy(numbers + share_of(ranks, from, team->size).first * survey->width, message.data,
                   message.size);
    buffer_free(&message);
    return numbers;
}

double *survey_each_rank(const struct survey *survey) {
    return recall_or_work_out(survey, (uint32_t)survey->width,
                              survey->query->ranks.count * survey->width, work_out_each_rank);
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

static void add_own_share(struct sums *sums, const struct survey *survey) {
    const struct query *query = survey->query;
    struct share share = own_share(query->ranks.count, query->profile->team);
    double *numbers = allocate(survey->width, sizeof *numbers);
    for (uint32_t first = share.first; first < share.end; first += RANKS_PER_BATCH) {
        struct spread *spreads = allocate(survey->width, sizeof *spreads);
        for (uint32_t rank = first; rank < share.end && rank < first + RANKS_PER_BATCH; rank++) {
            read_rank(survey, share, rank, numbers);
            spreads_add(spreads, numbers, survey->width, query->ranks.items[rank].rank->number);
        }
        push_sum(sums, (struct sum){{first / RANKS_PER_BATCH, 1}, spreads});
    }
    progress_end();
    free(numbers);
}

static void send_sums(struct team *team, const struct sums *sums) {
    struct buffer message = {0};
    for (size_t i = 0; i < sums->stack.count; i++) {
        const struct sum *sum = &sums->stack.items[i];
        buffer_add(&message, &sum->batches, sizeof sum->batches);
        buffer_add(&message, sum->spreads, sums->width * sizeof *sum->spreads);
    }
    team_send(team, 0, &message);
    buffer_free(&message);
}

static void receive_sums(struct team *team, uint32_t from, struct sums *sums) {
    struct buffer message = {0};
    size_t size = sums->width * sizeof(struct spread);
    team_receive(team, from, &message);
    for (size_t at = 0; at < message.size; at += sizeof(struct batch_range) + size) {
        struct sum sum = {.spreads = allocate(1, size)};
        memcpy(&sum.batches, message.data + at, sizeof sum.batches);
        memcpy(sum.spreads, message.data + at + sizeof sum.batches, size);
        push_sum(sums, sum);
    }
    buffer_free(&message);
}

static void *work_out_spreads(const struct survey *survey) {
    struct team *team = survey->query->profile->team;
    struct sums sums = {.width = survey->width};
    add_own_share(&sums, survey);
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

struct spread *survey_spreads(const struct survey *survey) {
    struct spread *spreads =
        recall_or_work_out(survey, SPREAD_FIELDS, survey->width * SPREAD_FIELDS, work_out_spreads);
    // A file's summaries are input like any other.
    for (size_t i = 0; survey->query->profile->summaries->load && i < survey->width; i++)
        if (!is_extreme(spreads[i].min, spreads[i].min_rank) ||
            !is_extreme(spreads[i].max, spreads[i].max_rank)) {
            free(spreads);
            return work_out_spreads(survey);
        }
    return spreads;
}
