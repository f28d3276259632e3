#include "formats/pprof/samples.h"

#include "formats/foreign.h"
#include "formats/pprof/wire.h"

enum {
    BATCH_SIZE = 32
};

struct sample {
    struct cursor body;
    struct integers values;
    VECTOR(uint32_t) frames; // outermost first
};

// Samples that look for their nodes together. They are still added in the file's order.
struct batch {
    struct sample samples[BATCH_SIZE];
    struct descent descents[BATCH_SIZE];
    size_t count;
    struct integers locations; // of the sample being decoded
};

void sample_key_add_location(struct sample_key *key, uint64_t id, uint32_t frame_count) {
    if (key->in_order == key->chains.count && id == key->in_order + 1)
        key->in_order++;
    else
        id_map_intern(&key->chain_of, id, (uint32_t)key->chains.count);
    VECTOR_PUSH(key->chains, (struct chain){(uint32_t)key->frames.count, frame_count});
}

void sample_key_free(struct sample_key *key) {
    VECTOR_FREE(key->columns);
    VECTOR_FREE(key->frames);
    VECTOR_FREE(key->chains);
    id_map_free(&key->chain_of);
}

// Returns the problem, or NULL.
static const char *expand_locations(const struct sample_key *key, const struct integers *locations,
                                    struct sample *sample) {
    for (size_t i = locations->list.count; i--;) {
        uint64_t id = locations->list.items[i];
        uint64_t index = id - 1 < key->in_order ? id - 1 : id_map_find(&key->chain_of, id);
        if (index >= key->chains.count)
            return "a sample names a location that does not exist";
        struct chain chain = key->chains.items[index];
        if (sample->frames.count + chain.count > DEEPEST_PATH)
            return TOO_DEEP;
        while (chain.count--)
            VECTOR_PUSH(sample->frames, key->frames.items[chain.first + chain.count]);
    }
    return NULL;
}

static void decode_sample(const struct sample_key *key, struct batch *batch, struct cursor *body) {
    struct sample *sample = &batch->samples[batch->count];
    batch->locations.list.count = sample->values.list.count = sample->frames.count = 0;
    for (struct field inner; wire_field(body, &inner); wire_close(body, &inner))
        if (inner.number == 1 || inner.number == 2)
            wire_integers(&inner, inner.number == 1 ? &batch->locations : &sample->values);
    const char *problem = sample->values.list.count != key->columns.count
                              ? "a sample does not have one value for each type"
                              : expand_locations(key, &batch->locations, sample);
    if (problem)
        cursor_fail(body, problem);
    if (body->problem)
        return;
    sample->body = *body;
    batch->descents[batch->count++] =
        (struct descent){ROOT_NODE, sample->frames.items, sample->frames.count};
}

static void add_values(const struct sample_key *key, const struct integers *values, uint32_t node) {
    double *cell = table_cell(key->table, 0, node);
    for (size_t i = 0; i < values->list.count; i++) {
        double value = (double)(int64_t)values->list.items[i];
        cell[key->columns.items[i]] += value;
        for (size_t count = key->columns.count;
             i == key->counting_type && count < key->table->columns.count; count++)
            cell[count] += value;
    }
}

static bool add_batch(const struct sample_key *key, struct batch *batch, struct error *error) {
    table_descend(key->table, batch->descents, batch->count);
    for (size_t i = 0; i < batch->count; i++) {
        struct sample *sample = &batch->samples[i];
        struct descent *rest = &batch->descents[i];
        for (size_t step = 0; step < rest->count; step++) {
            const char *excess = foreign_excess(key->table, sample->frames.count);
            if (excess) {
                cursor_fail(&sample->body, excess);
                return cursor_check(&sample->body, error);
            }
            rest->node = table_child(key->table, rest->node, rest->frames[step]);
        }
    }
    for (size_t i = 0; i < batch->count; i++)
        add_values(key, &batch->samples[i].values, batch->descents[i].node);
    return true;
}

bool samples_read(const struct sample_key *key, struct cursor fields, struct error *error) {
    struct batch batch = {0};
    bool valid = true;
    for (; valid && cursor_left(&fields); batch.count = 0) {
        for (struct field field; batch.count < BATCH_SIZE && wire_field(&fields, &field);
             wire_close(&fields, &field))
            if (field.number == SAMPLE)
                decode_sample(key, &batch, &field.body);
        valid = add_batch(key, &batch, error);
    }
    for (size_t i = 0; i < BATCH_SIZE; i++) {
        VECTOR_FREE(batch.samples[i].values.list);
        VECTOR_FREE(batch.samples[i].frames);
    }
    VECTOR_FREE(batch.locations.list);
    return valid && cursor_check(&fields, error);
}
