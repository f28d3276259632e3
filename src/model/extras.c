#include "model/batches.h"
#include "model/extra_sets.h"
#include "model/limits.h"
#include "model/store.h"

#include <math.h>

size_t extra_kind_count(void) {
    size_t count = 0;
    while (extra_kinds[count])
        count++;
    return count;
}

struct extra_set *extra_sets_new(void) {
    struct extra_set *sets = allocate(extra_kind_count(), sizeof *sets);
    for (size_t i = 0; extra_kinds[i]; i++)
        sets[i].kind = extra_kinds[i];
    return sets;
}

void extra_sets_free(struct extra_set *sets) {
    for (size_t i = 0; extra_kinds[i]; i++) {
        extra_set_clear(&sets[i], 0, NO_ID);
        VECTOR_FREE(sets[i].of_rank);
        VECTOR_FREE(sets[i].places);
    }
    free(sets);
}

void extra_set_add(struct extra_set *set, uint32_t rank, const void *records, size_t count) {
    if (!count)
        return;
    while (set->of_rank.count <= rank)
        VECTOR_PUSH(set->of_rank, (struct buffer){0});
    buffer_add(&set->of_rank.items[rank], records, count * set->kind->size);
    set->exists = true;
}

void extra_set_clear(struct extra_set *set, uint32_t first_rank, uint32_t end_rank) {
    for (size_t rank = first_rank; rank < end_rank && rank < set->of_rank.count; rank++)
        buffer_free(&set->of_rank.items[rank]);
}

void extra_set_place(struct extra_set *set, uint32_t batch, uint64_t place) {
    while (set->places.count <= batch)
        VECTOR_PUSH(set->places, 0);
    set->places.items[batch] = place + 1;
    set->exists = true;
}

static const struct table *first_tree_with(const struct profile *profile, enum column_role role,
                                           const struct table *other_than) {
    for (size_t i = 0; i < profile->tables.count; i++) {
        const struct table *table = profile->tables.items[i];
        for (size_t j = 0; j < table->columns.count; j++)
            if (table->columns.items[j].role == role && table->shape == SHAPE_TREE &&
                table != other_than)
                return table;
    }
    return NULL;
}

const struct table *extras_sample_table(const struct profile *profile) {
    return first_tree_with(profile, COLUMN_SAMPLES, NULL);
}

const struct table *extras_timer_table(const struct profile *profile) {
    return first_tree_with(profile, COLUMN_CALLS, extras_sample_table(profile));
}

// Moves `*end`, where the field before ends, past this one. Returns where this one starts.
static size_t next_field(char field, size_t *end) {
    size_t size = field == EXTRA_NUMBER ? sizeof(double) : sizeof(uint32_t);
    size_t start = (*end + size - 1) / size * size;
    *end = start + size;
    return start;
}

static size_t node_count(const struct table *table) {
    return table ? table->nodes.count : 0;
}

// How many things there are for a field to refer to.
static size_t referents(const struct profile *profile, char field) {
    return field == EXTRA_THREAD        ? profile->threads.count
           : field == EXTRA_FRAME       ? profile->frames.count
           : field == EXTRA_SAMPLE_NODE ? node_count(extras_sample_table(profile))
           : field == EXTRA_TIMER_NODE  ? node_count(extras_timer_table(profile))
                                        : NO_ID;
}

static const char *records_problem(const struct profile *profile, const struct extra_kind *kind,
                                   const struct buffer *records) {
    size_t end = 0;
    for (const char *field = kind->fields; *field; field++) {
        size_t limit = referents(profile, *field);
        for (size_t at = next_field(*field, &end); at < records->size; at += kind->size) {
            const void *value = records->data + at;
            if (*field == EXTRA_NUMBER) {
                if (fabs(*(const double *)value) > MAX_MAGNITUDE)
                    return "a value is infinite or beyond 1e60";
            } else if (*(const uint32_t *)value >= limit && *(const uint32_t *)value != NO_ID) {
                return "a record refers to something that does not exist";
            }
        }
    }
    return kind->problem ? kind->problem(records->data, records->size / kind->size) : NULL;
}

static bool check_ranks(const struct profile *profile, const struct extra_set *set, size_t first,
                        size_t end, struct error *error) {
    for (size_t rank = first; rank < end && rank < set->of_rank.count; rank++) {
        const struct buffer *records = &set->of_rank.items[rank];
        const char *problem = !records->size ? NULL
                              : rank >= profile->ranks.count
                                  ? "the rank does not exist"
                                  : records_problem(profile, set->kind, records);
        if (problem)
            return fail(error, "%s records of rank index %zu: %s", set->kind->type, rank, problem);
    }
    return true;
}

static void unload(struct extra_set *set) {
    if (set->loaded)
        extra_set_clear(set, (set->loaded - 1) * RANKS_PER_BATCH, set->loaded * RANKS_PER_BATCH);
}

bool extra_set_load(const struct profile *profile, struct extra_set *set, uint32_t batch,
                    struct error *error) {
    if (batch >= set->places.count || !set->places.items[batch] || set->loaded == batch + 1)
        return true;
    unload(set);
    set->loaded = batch + 1;
    size_t first = (size_t)batch * RANKS_PER_BATCH;
    if (set->load(set->source, set, batch, set->places.items[batch] - 1, error) &&
        check_ranks(profile, set, first, first + RANKS_PER_BATCH, error))
        return true;
    unload(set);
    set->loaded = 0;
    return false;
}

bool extras_validate(const struct profile *profile, struct error *error) {
    for (size_t i = 0; extra_kinds[i]; i++)
        if (!check_ranks(profile, &profile->extras[i], 0, SIZE_MAX, error))
            return false;
    return true;
}

bool extras_check_stored(const struct profile *profile, struct error *error) {
    for (size_t i = 0; extra_kinds[i]; i++)
        for (uint32_t batch = 0; batch < profile->extras[i].places.count; batch++)
            if (!extra_set_load(profile, &profile->extras[i], batch, error))
                return false;
    return true;
}

static uint32_t translated(const struct extra_translation *translation, char field, uint32_t id) {
    if (field == EXTRA_RANK)
        return id == translation->old_rank ? translation->new_rank : id;
    const struct extra_ids *map = field == EXTRA_THREAD        ? &translation->threads
                                  : field == EXTRA_FRAME       ? &translation->frames
                                  : field == EXTRA_SAMPLE_NODE ? &translation->sample_nodes
                                                               : &translation->timer_nodes;
    return map->ids && id < map->count ? map->ids[id] : NO_ID;
}

void extras_translate(const struct extra_kind *kind, void *records, size_t count,
                      const struct extra_translation *translation) {
    size_t end = 0;
    for (const char *field = kind->fields; *field; field++) {
        size_t start = next_field(*field, &end);
        for (size_t i = 0; i < count && *field != EXTRA_NUMBER && *field != EXTRA_INTEGER; i++) {
            uint32_t *id = (void *)((char *)records + i * kind->size + start);
            *id = translated(translation, *field, *id);
        }
    }
}

static struct extra_set *set_of(const struct profile *profile, const struct extra_kind *kind) {
    for (size_t i = 0; extra_kinds[i]; i++)
        if (extra_kinds[i] == kind)
            return &profile->extras[i];
    abort(); // it is not listed in extra_kinds.c
}

void extras_add(struct profile *profile, const struct extra_kind *kind, uint32_t rank,
                const void *records, size_t count) {
    extra_set_add(set_of(profile, kind), rank, records, count);
}

const void *extras_of(const struct profile *profile, const struct extra_kind *kind, uint32_t rank,
                      size_t *count) {
    struct extra_set *set = set_of(profile, kind);
    struct error error;
    if (!extra_set_load(profile, set, rank / RANKS_PER_BATCH, &error))
        store_failed(error.message);
    *count = rank < set->of_rank.count ? set->of_rank.items[rank].size / kind->size : 0;
    return *count ? set->of_rank.items[rank].data : NULL;
}

bool extras_exist(const struct profile *profile, const struct extra_kind *kind) {
    return set_of(profile, kind)->exists;
}
