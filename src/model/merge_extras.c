#include "model/merge_extras.h"

#include "model/extra_sets.h"
#include "model/messages.h"
#include "model/translate.h"

static size_t count_nodes(const struct table *table) {
    return table ? table->nodes.count : 0;
}

// The sum has every path of the part by now, so its table gains nothing.
static uint32_t *nodes_in(const struct table *sum, const struct table *part,
                          const uint32_t *frames) {
    return sum && part ? translate_nodes((struct table *)sum, part, frames) : NULL;
}

static bool ranks_coincide(const struct merge *merge) {
    return merge->sum->ranks.count < merge->earlier_ranks + merge->part->ranks.count;
}

static void carry_over(const struct merge *merge, struct extra_set *set,
                       const struct extra_translation *translation) {
    for (uint32_t rank = 0; rank < merge->part->ranks.count; rank++) {
        size_t count;
        const void *records = extras_of(merge->part, set->kind, rank, &count);
        if (!count)
            continue;
        extra_set_add(set, merge->ranks[rank], records, count);
        struct buffer *all = &set->of_rank.items[merge->ranks[rank]];
        extras_translate(set->kind, all->data + all->size - count * set->kind->size, count,
                         translation);
    }
}

// Only the part's own number is known to change, since each file is numbered as it comes.
static void warn_of_old_peers(const struct merge *merge, const struct extra_translation *ranks) {
    size_t count = 0;
    const struct sent *sent =
        ranks->old_rank == ranks->new_rank ? NULL : extras_of(merge->part, &extra_sent, 0, &count);
    while (count &&
           (sent[count - 1].destination != TO_RANK || sent[count - 1].to == ranks->old_rank))
        count--;
    if (count)
        profile_warn(
            merge->sum,
            "--as-ranks has renumbered ranks of an MPI job, but the ranks that they send to and "
            "wait for keep the job's numbers. Without it, each file keeps its rank.");
}

void merge_extras(const struct merge *merge) {
    const struct profile *sum = merge->sum, *part = merge->part;
    const struct table *samples = extras_sample_table(part), *timers = extras_timer_table(part);
    bool any = false;
    for (size_t i = 0; extra_kinds[i]; i++) {
        struct extra_set *set = &sum->extras[i];
        if (!set->kind->adds_up && ranks_coincide(merge)) {
            extra_set_clear(set, 0, NO_ID);
            set->exists = false;
            set->dropped = true;
        }
        any |= !set->dropped && part->extras[i].exists;
    }
    if (!any)
        return;
    AUTO_FREE uint32_t *sample_nodes = nodes_in(extras_sample_table(sum), samples, merge->frames);
    AUTO_FREE uint32_t *timer_nodes = nodes_in(extras_timer_table(sum), timers, merge->frames);
    struct extra_translation translation = {.threads = {merge->threads, part->threads.count},
                                            .frames = {merge->frames, part->frames.count},
                                            .sample_nodes = {sample_nodes, count_nodes(samples)},
                                            .timer_nodes = {timer_nodes, count_nodes(timers)},
                                            .old_rank = part->ranks.items[0].number,
                                            .new_rank = sum->ranks.items[merge->ranks[0]].number};
    warn_of_old_peers(merge, &translation);
    for (size_t i = 0; extra_kinds[i]; i++)
        if (!sum->extras[i].dropped)
            carry_over(merge, &sum->extras[i], &translation);
}
