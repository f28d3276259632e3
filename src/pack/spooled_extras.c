#include "pack/spooled_extras.h"

#include "model/batches.h"
#include "model/translate.h"

// In the spool, a batch is the size in bytes of each rank's records, and then those records.
struct spooled_batch {
    uint32_t kind, batch; // of the whole run
    uint64_t place;
};

void spooled_extras_take(struct spooled_extras *spooled, struct profile *part) {
    uint32_t first = spooled->taken, end = spooled->taken = (uint32_t)part->ranks.count;
    for (uint32_t kind = 0; extra_kinds[kind]; kind++) {
        struct extra_set *set = &part->extras[kind];
        if (!set->exists)
            continue;
        uint64_t sizes[RANKS_PER_BATCH] = {0};
        for (size_t rank = first; rank < set->of_rank.count; rank++)
            sizes[part->ranks.items[rank].number % RANKS_PER_BATCH] = set->of_rank.items[rank].size;
        VECTOR_PUSH(spooled->batches,
                    (struct spooled_batch){kind, part->ranks.items[first].number / RANKS_PER_BATCH,
                                           spool_size(&spooled->spool)});
        spool_add(&spooled->spool, sizes, sizeof sizes);
        for (size_t rank = first; rank < set->of_rank.count; rank++)
            if (set->of_rank.items[rank].size)
                spool_add(&spooled->spool, set->of_rank.items[rank].data,
                          set->of_rank.items[rank].size);
        extra_set_clear(set, first, end);
        set->exists = false;
    }
}

static bool load_batch(void *source, struct extra_set *set, uint32_t batch, uint64_t place,
                       struct error *error) {
    const struct spooled_extras *spooled = source;
    uint64_t sizes[RANKS_PER_BATCH];
    if (!spool_read(&spooled->spool, &place, sizes, sizeof sizes, error))
        return false;
    for (uint32_t i = 0; i < RANKS_PER_BATCH; i++) {
        if (!sizes[i])
            continue;
        AUTO_FREE void *records = reallocate(NULL, sizes[i], 1);
        if (!spool_read(&spooled->spool, &place, records, sizes[i], error))
            return false;
        size_t count = sizes[i] / set->kind->size;
        extras_translate(set->kind, records, count, &spooled->translation);
        extra_set_add(set, batch * RANKS_PER_BATCH + i, records, count);
    }
    return true;
}

// A part's threads follow those of all earlier ranks. The caller frees the result.
static uint32_t *find_threads(const struct profile *profile, const struct profile *part) {
    uint32_t *threads = allocate(part->threads.count, sizeof *threads), first = 0;
    while (part->ranks.count && first < profile->threads.count &&
           profile->threads.items[first].rank < part->ranks.items[0].number)
        first++;
    for (uint32_t i = 0; i < part->threads.count; i++)
        threads[i] = first + i;
    return threads;
}

void spooled_extras_serve(struct spooled_extras *spooled, struct profile *profile,
                          const struct profile *part, struct extra_ids sample_nodes,
                          struct extra_ids timer_nodes) {
    spooled->threads = find_threads(profile, part);
    spooled->frames = translate_frames(profile, part);
    spooled->translation =
        (struct extra_translation){.threads = {spooled->threads, part->threads.count},
                                   .frames = {spooled->frames, part->frames.count},
                                   .sample_nodes = sample_nodes,
                                   .timer_nodes = timer_nodes};
    for (size_t i = 0; i < spooled->batches.count; i++) {
        struct spooled_batch own = spooled->batches.items[i];
        extra_set_place(&profile->extras[own.kind], own.batch, own.place);
    }
    for (size_t kind = 0; extra_kinds[kind]; kind++) {
        struct extra_set *set = &profile->extras[kind];
        set->load = load_batch;
        set->source = spooled;
        set->exists = team_any(profile->team, set->exists);
    }
}

void spooled_extras_free(struct spooled_extras *spooled) {
    spool_free(&spooled->spool);
    VECTOR_FREE(spooled->batches);
    free(spooled->threads);
    free(spooled->frames);
}
