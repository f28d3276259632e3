#include "analysis/engine/rank_pass.h"

#include "analysis/engine/pass_work.h"
#include "base/hash.h"

#include <math.h>
#include <string.h>

enum {
    SPREAD_FIELDS = sizeof(struct spread) / sizeof(double),
    MOST_REMEMBERED = 8 << 20, // numbers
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

// A page asks some questions twice, so the summaries of a file also take what is worked out later.
static bool has_room(const struct summaries *summaries, size_t count) {
    return summaries &&
           (summaries->making || (summaries->load && summaries->added + count <= MOST_REMEMBERED));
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
    if (!known && has_room(summaries, count))
        summaries_add(summaries, (struct summary){key, fields, count, result});
    return result;
}

bool rank_pass_is_summarised(const struct rank_pass *pass) {
    struct summaries *summaries = summaries_for(pass->query);
    return summaries && summaries_find(summaries, key_of(pass), pass_readings(pass) * pass->width);
}

bool rank_pass_has_spreads(const struct rank_pass *pass) {
    struct summaries *summaries = summaries_for(pass->query);
    return summaries && summaries_find(summaries, key_of(pass), pass->width * SPREAD_FIELDS);
}

double *rank_pass_each_rank(const struct rank_pass *pass) {
    return recall_or_work_out(pass, (uint32_t)pass->width, pass_readings(pass) * pass->width,
                              work_out_each_rank);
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

bool rank_passes_can_prepare(const struct query *query, size_t width) {
    return !query->reduced && width * SPREAD_FIELDS <= MOST_REMEMBERED &&
           has_room(summaries_for(query), width * SPREAD_FIELDS);
}

struct joint_pass {
    VECTOR(const struct rank_pass *) passes;
};

static void read_jointly(void *context, const struct query_rank *rank, double *numbers) {
    const struct joint_pass *joint = context;
    for (size_t i = 0; i < joint->passes.count; i++) {
        const struct rank_pass *pass = joint->passes.items[i];
        pass->read(pass->context, rank, numbers);
        numbers += pass->width;
    }
}

void rank_passes_prepare_spreads(const struct rank_pass *passes, size_t count) {
    struct summaries *summaries = summaries_for(passes->query);
    struct joint_pass joint = {0};
    struct rank_pass all = {.query = passes->query, .read = read_jointly, .context = &joint};
    for (const struct rank_pass *pass = passes; pass < passes + count; pass++)
        if (!rank_pass_has_spreads(pass)) {
            VECTOR_PUSH(joint.passes, pass);
            all.width += pass->width;
        }
    if (joint.passes.count > 1) {
        AUTO_FREE struct spread *spreads = work_out_spreads(&all);
        announce(all.query->profile->team, spreads, all.width * sizeof *spreads);
        for (size_t i = 0, at = 0; i < joint.passes.count; at += joint.passes.items[i++]->width) {
            const struct rank_pass *pass = joint.passes.items[i];
            summaries_add(summaries,
                          (struct summary){key_of(pass), SPREAD_FIELDS, pass->width * SPREAD_FIELDS,
                                           (double *)&spreads[at]});
        }
    }
    VECTOR_FREE(joint.passes);
}
