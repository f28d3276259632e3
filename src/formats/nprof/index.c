#include "formats/nprof/index.h"

#include "formats/nprof/coding.h"
#include "formats/nprof/sections.h"
#include "model/store.h"

#include <math.h>
#include <string.h>

#define SERIES_FIELDS "ii"
#define KEY_FIELDS "ii"

#define LARGEST_SUMMARY 1e150

enum {
    KEPT_BYTES = 128 << 20 // of each table
};

struct series_name {
    enum series_kind kind;
    uint32_t thread;
};

struct key {
    uint32_t low, high;
};

void encode_summary(struct buffer *out, const struct summary *summary) {
    buffer_add_varint(out, summary->fields);
    buffer_add_varint(out, summary->count);
    for (size_t field = 0; field < summary->fields; field++)
        for (size_t at = field; at < summary->count; at += summary->fields)
            encode_number(out, summary->numbers[at]);
}

static void decode_summary(struct cursor *in, struct summary *summary) {
    summary->fields = cursor_varint32(in);
    summary->count = cursor_count(in, 1);
    summary->numbers = allocate(summary->count, sizeof *summary->numbers);
    if (!summary->fields || summary->count % summary->fields)
        cursor_fail(in, "the numbers do not make whole records");
    for (size_t field = 0; field < summary->fields && cursor_left(in); field++)
        for (size_t at = field; at < summary->count; at += summary->fields)
            if (fabs(summary->numbers[at] = decode_number(in)) > LARGEST_SUMMARY)
                cursor_fail(in, "a number is out of range");
}

void encode_index(struct buffer *out, const struct profile *profile,
                  const struct block_sizes *blocks) {
    for (size_t id = 0; id < profile->tables.count; id++) {
        const struct table *table = profile->tables.items[id];
        AUTO_FREE struct series_name *names = allocate(table->series.count, sizeof *names);
        for (size_t i = 0; i < table->series.count; i++)
            names[i] =
                (struct series_name){table->series.items[i].kind, table->series.items[i].thread};
        encode_records(out, SERIES_FIELDS, names, table->series.count);
    }
    ENCODE_VECTOR(out, "i", blocks->series);
    size_t count = profile->summaries->list.count;
    AUTO_FREE struct key *keys = allocate(count, sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = profile->summaries->list.items[i].key;
        keys[i] = (struct key){(uint32_t)key, (uint32_t)(key >> 32)};
    }
    encode_records(out, KEY_FIELDS, keys, count);
}

static void take_cells(struct cursor *in, struct table *table, struct series_block block) {
    struct table *decoded = allocate(1, sizeof *decoded);
    decoded->columns.count = table->columns.count;
    decode_series(in, decoded);
    if (decoded->series.count != block.count)
        cursor_fail(in, "it has other series than the index states");
    for (size_t i = 0; i < block.count && !in->problem; i++) {
        struct series *from = &decoded->series.items[i],
                      *to = &table->series.items[block.first + i];
        const char *problem = from->kind != to->kind || from->thread != to->thread
                                  ? "it has other series than the index states"
                                  : series_problem(table, from);
        if (problem)
            cursor_fail(in, problem);
        to->nodes = from->nodes;
        to->values = from->values;
        *from = (struct series){0};
    }
    table_free(decoded);
}

static bool load_block(void *source, struct table *table, struct series_block block,
                       struct error *error) {
    const struct indexed_file *indexed = source;
    const struct section *section = &indexed->container.sections.items[block.place];
    struct cursor in;
    if (container_expand(&indexed->container, section, &in, error)) {
        take_cells(&in, table, block);
        if (container_end_section(&in, error))
            return true;
    }
    fail_in_section(error, section);
    return fail_in(error, "%s", indexed->path);
}

// One that cannot be read is worked out from the cells again.
static void load_summary(void *source, size_t index, struct summary *summary) {
    const struct indexed_file *indexed = source;
    struct cursor in;
    struct error ignored;
    if (!container_expand(&indexed->container, indexed->summaries.items[index], &in, &ignored))
        return;
    decode_summary(&in, summary);
    if (!container_end_section(&in, &ignored)) {
        free(summary->numbers);
        summary->numbers = NULL;
    }
}

static void decode_series_names(struct cursor *in, struct table *table,
                                struct indexed_file *source) {
    size_t count;
    AUTO_FREE struct series_name *names = decode_records(in, SERIES_FIELDS, &count);
    VECTOR_RESERVE(table->series, count);
    for (size_t i = 0; i < count; i++) {
        if (names[i].kind != SERIES_THREAD)
            cursor_fail(in, "a series is not a thread's");
        VECTOR_PUSH(table->series, (struct series){.thread = names[i].thread});
    }
    table->store = allocate(1, sizeof *table->store);
    *table->store = (struct store){.load = load_block, .source = source, .budget = KEPT_BYTES};
}

static uint64_t series_in_blocks(const struct store *store) {
    if (!store->blocks.count)
        return 0;
    struct series_block last = store->blocks.items[store->blocks.count - 1];
    return (uint64_t)last.first + last.count;
}

static bool add_block(struct table *table, uint32_t count, size_t section) {
    uint64_t first = series_in_blocks(table->store);
    if (!count || first + count > table->series.count)
        return false;
    VECTOR_PUSH(table->store->blocks,
                (struct series_block){(uint32_t)first, count, section, false});
    return true;
}

static void decode_blocks(struct cursor *in, struct profile *profile, struct indexed_file *source) {
    struct block_sizes blocks = {0};
    DECODE_VECTOR(in, "i", blocks.series);
    size_t next = 0;
    bool fits = true;
    for (size_t i = 0; fits && i < source->container.sections.count; i++) {
        const struct section *section = &source->container.sections.items[i];
        if (section_is(section, SUMMARY_SECTION))
            VECTOR_PUSH(source->summaries, section);
        else if (section_is(section, SERIES_SECTION))
            fits = next < blocks.series.count && section->table < profile->tables.count &&
                   add_block(profile->tables.items[section->table], blocks.series.items[next++], i);
    }
    for (size_t i = 0; i < profile->tables.count; i++)
        fits &= series_in_blocks(profile->tables.items[i]->store) ==
                profile->tables.items[i]->series.count;
    if (!fits || next != blocks.series.count)
        cursor_fail(in, "the blocks do not hold the series");
    VECTOR_FREE(blocks.series);
}

void decode_index(struct cursor *in, struct profile *profile, struct indexed_file *source) {
    for (size_t i = 0; i < profile->tables.count; i++)
        decode_series_names(in, profile->tables.items[i], source);
    decode_blocks(in, profile, source);
    size_t count;
    AUTO_FREE struct key *keys = decode_records(in, KEY_FIELDS, &count);
    if (count != source->summaries.count)
        cursor_fail(in, "the keys are not those of the summaries");
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(profile->summaries->list,
                    (struct summary){.key = id_pair(keys[i].high, keys[i].low)});
    profile->summaries->load = load_summary;
    profile->summaries->source = source;
}

void indexed_file_free(void *source) {
    struct indexed_file *indexed = source;
    container_close(&indexed->container);
    input_file_close(&indexed->file);
    VECTOR_FREE(indexed->summaries);
    free(indexed->path);
    free(indexed);
}
