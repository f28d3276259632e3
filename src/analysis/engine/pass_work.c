#include "analysis/engine/pass_work.h"

#include "base/progress.h"
#include "base/team_fork.h"
#include "model/batches.h"
#include "model/store.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
    FEWEST_RANKS_EACH = 128 // for a fork to pay
};

static void read_rank(const struct rank_pass *pass, struct share share, size_t index,
                      double *numbers) {
    progress_report("Adding up ranks", index - share.first, share.end - share.first);
    pass->read(pass->context, &pass->query->ranks.items[index], numbers);
}

static size_t readings_before(const struct rank_pass *pass, size_t rank) {
    return pass->stride ? (rank + pass->stride - 1) / pass->stride : rank;
}

size_t pass_readings(const struct rank_pass *pass) {
    return readings_before(pass, pass->query->ranks.count);
}

static void *each_rank_in(struct team *team, const struct rank_pass *pass) {
    size_t ranks = pass->query->ranks.count, size = pass->width * sizeof(double);
    double *numbers = allocate(pass_readings(pass), size);
    struct share share = own_share(ranks, team);
    size_t first = readings_before(pass, share.first), end = readings_before(pass, share.end);
    for (size_t i = first; i < end; i++)
        read_rank(pass, share, i * (pass->stride ?: 1), numbers + i * pass->width);
    progress_end();
    AUTO(buffer_free) struct buffer message = {0};
    if (!team_leads(team)) {
        buffer_add(&message, numbers + first * pass->width, (end - first) * size);
        team_send(team, 0, &message);
    }
    for (uint32_t from = 1; team_leads(team) && from < team->size; from++) {
        first = readings_before(pass, share_of(ranks, from, team->size).first);
        if (team_receive(team, from, &message) && message.size)
            memcpy(numbers + first * pass->width, message.data, message.size);
    }
    return numbers;
}

struct batch_range {
    uint32_t first, count;
};

struct sum {
    struct batch_range batches;
    double *numbers;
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
        earlier->numbers[i] += later.numbers[i];
    earlier->batches.count += later.batches.count;
    free(later.numbers);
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

// Extremes are exact in any order, so they are kept over a whole share, where a new one is rare.
struct extremes {
    double min, max;
    uint32_t min_rank, max_rank;
    uint64_t present;
};

static void add_rank(double *sums, struct extremes *extremes, const double *numbers, size_t width,
                     uint32_t rank) {
    for (size_t i = 0; i < width; i++) {
        double value = numbers[i];
        struct extremes *own = &extremes[i];
        sums[i] += value;
        own->present += fabs(value) > 0;
        if (value < own->min) {
            own->min = value;
            own->min_rank = rank;
        }
        if (value > own->max) {
            own->max = value;
            own->max_rank = rank;
        }
    }
}

// Returns the share's spreads, with their sums left in `sums`.
static struct spread *add_share(struct sums *sums, const struct rank_pass *pass,
                                struct share share) {
    const struct query_rank *ranks = pass->query->ranks.items;
    size_t width = pass->width;
    AUTO_FREE double *numbers = allocate(width, sizeof *numbers);
    AUTO_FREE struct extremes *extremes = allocate(width, sizeof *extremes);
    for (uint32_t first = share.first; first < share.end; first += RANKS_PER_BATCH) {
        struct sum sum = {{first / RANKS_PER_BATCH, 1}, allocate(width, sizeof(double))};
        for (uint32_t rank = first; rank < share.end && rank < first + RANKS_PER_BATCH; rank++) {
            uint32_t number = ranks[rank].rank->number;
            read_rank(pass, share, rank, numbers);
            for (size_t i = 0; rank == share.first && i < width; i++)
                extremes[i] = (struct extremes){numbers[i], numbers[i], number, number, 0};
            add_rank(sum.numbers, extremes, numbers, width, number);
        }
        push_sum(sums, sum);
    }
    progress_end();
    struct spread *spreads = allocate(width, sizeof *spreads);
    for (size_t i = 0; i < width; i++)
        spreads[i] = (struct spread){.min = extremes[i].min,
                                     .max = extremes[i].max,
                                     .min_rank = extremes[i].min_rank,
                                     .max_rank = extremes[i].max_rank,
                                     .ranks = share.end - share.first,
                                     .ranks_present = (double)extremes[i].present};
    return spreads;
}

static void send_share(struct team *team, const struct spread *spreads, const struct sums *sums) {
    AUTO(buffer_free) struct buffer message = {0};
    if (sums->stack.count)
        buffer_add(&message, spreads, sums->width * sizeof *spreads);
    for (size_t i = 0; i < sums->stack.count; i++) {
        const struct sum *sum = &sums->stack.items[i];
        buffer_add(&message, &sum->batches, sizeof sum->batches);
        buffer_add(&message, sum->numbers, sums->width * sizeof *sum->numbers);
    }
    team_send(team, 0, &message);
}

static void receive_share(struct team *team, uint32_t from, struct spread *spreads,
                          struct sums *sums) {
    AUTO(buffer_free) struct buffer message = {0};
    size_t size = sums->width * sizeof(double), at = 0;
    team_receive(team, from, &message);
    for (size_t i = 0; message.size && i < sums->width; i++, at += sizeof *spreads) {
        struct spread later;
        memcpy(&later, message.data + at, sizeof later);
        spread_join(&spreads[i], &later);
    }
    for (; at < message.size; at += sizeof(struct batch_range) + size) {
        struct sum sum = {.numbers = allocate(1, size)};
        memcpy(&sum.batches, message.data + at, sizeof sum.batches);
        memcpy(sum.numbers, message.data + at + sizeof sum.batches, size);
        push_sum(sums, sum);
    }
}

static void *spreads_in(struct team *team, const struct rank_pass *pass) {
    struct sums sums = {.width = pass->width};
    struct spread *spreads = add_share(&sums, pass, own_share(pass->query->ranks.count, team));
    if (!team_leads(team))
        send_share(team, spreads, &sums);
    for (uint32_t from = 1; team_leads(team) && from < team->size; from++)
        receive_share(team, from, spreads, &sums);
    while (sums.stack.count > 1)
        join_last_two(&sums);
    AUTO_FREE double *all = sums.stack.count ? sums.stack.items[0].numbers : NULL;
    for (size_t i = 0; all && i < pass->width; i++)
        spread_set_sum(&spreads[i], all[i]);
    VECTOR_FREE(sums.stack);
    return spreads;
}

static _Noreturn void give_up(const char *message) {
    (void)message;
    _exit(1);
}

struct team *team_of_readers(size_t most) {
    struct team *team = team_fork(most);
    if (!team_leads(team))
        store_on_failure(give_up);
    return team;
}

static void *share_out(const struct rank_pass *pass,
                       void *(*work)(struct team *, const struct rank_pass *)) {
    const struct profile *profile = pass->query->profile;
    if (profile->team->size > 1 || profile->summaries->making || !pass->query->table->store)
        return work(profile->team, pass);
    struct team *forks = team_of_readers(pass->query->ranks.count / FEWEST_RANKS_EACH);
    if (!team_leads(forks))
        pass->query->table->store->budget = 0; // a fork reads each block once, and ends
    void *result = work(forks, pass);
    bool broken = forks->broken;
    team_leave(forks);
    if (!broken)
        return result;
    free(result);
    return work(profile->team, pass);
}

void *work_out_each_rank(const struct rank_pass *pass) {
    return share_out(pass, each_rank_in);
}

void *work_out_spreads(const struct rank_pass *pass) {
    return share_out(pass, spreads_in);
}
