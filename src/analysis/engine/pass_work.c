#include "analysis/engine/pass_work.h"

#include "base/progress.h"
#include "base/team_fork.h"
#include "model/batches.h"
#include "model/store.h"

#include <string.h>
#include <unistd.h>

enum {
    FEWEST_RANKS_EACH = 128, // for a fork to pay
    WIDE_PASS = 1 << 18,     // numbers; a batch of such ranks would take too much memory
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

static void add_own_share(struct sums *sums, const struct rank_pass *pass, struct team *team) {
    struct share share = own_share(pass->query->ranks.count, team);
    size_t width = pass->width, together = width > WIDE_PASS ? 1 : RANKS_PER_BATCH;
    AUTO_FREE double *numbers = allocate(together * width, sizeof *numbers);
    for (uint32_t first = share.first; first < share.end; first += RANKS_PER_BATCH) {
        struct spread *spreads = allocate(width, sizeof *spreads);
        uint32_t end = first + RANKS_PER_BATCH < share.end ? first + RANKS_PER_BATCH : share.end;
        for (uint32_t rank = first, held = 0; rank < end;) {
            read_rank(pass, share, rank++, numbers + held++ * width);
            if (held == together || rank == end) {
                spreads_add(spreads, width, numbers, &pass->query->ranks.items[rank - held], held);
                held = 0;
            }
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

static void *spreads_in(struct team *team, const struct rank_pass *pass) {
    struct sums sums = {.width = pass->width};
    add_own_share(&sums, pass, team);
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

static _Noreturn void give_up(const char *message) {
    (void)message;
    _exit(1);
}

// A fork that fails says nothing. The leader then reads everything, and meets the fault itself.
static void *share_out(const struct rank_pass *pass,
                       void *(*work)(struct team *, const struct rank_pass *)) {
    const struct profile *profile = pass->query->profile;
    if (profile->team->size > 1 || profile->summaries->making || !pass->query->table->store)
        return work(profile->team, pass);
    struct team *forks = team_fork(pass->query->ranks.count / FEWEST_RANKS_EACH);
    if (!team_leads(forks))
        store_on_failure(give_up);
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
