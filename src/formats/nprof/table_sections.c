// The sections of a table: its nodes, and blocks of its series.
#include "formats/nprof/coding.h"
#include "formats/nprof/sections.h"

#define COLUMN_FIELDS "ii"
#define HEADING_FIELDS "iii"

struct series_heading {
    enum series_kind kind;
    uint32_t thread, cells;
};

_Static_assert(sizeof(struct column) == 8, "COLUMN_FIELDS spells a column");

void encode_table(struct buffer *out, const struct table *table) {
    buffer_add_varint(out, table->shape);
    ENCODE_VECTOR(out, COLUMN_FIELDS, table->columns);
    buffer_add_varint(out, table->nodes.count - 1);
    for (size_t id = 1; id < table->nodes.count; id++)
        buffer_add_varint(out, id - table->nodes.items[id].parent);
    uint32_t unseen = 0; // frames tend to be numbered as they first appear
    for (size_t id = 1; id < table->nodes.count; id++) {
        uint32_t frame = table->nodes.items[id].frame;
        buffer_add_varint(out, frame == unseen ? 0 : frame + 1);
        if (frame >= unseen)
            unseen = frame + 1;
    }
}

void decode_table(struct cursor *in, struct profile *profile) {
    struct table *table = profile_add_table(profile, cursor_varint32(in));
    DECODE_VECTOR(in, COLUMN_FIELDS, table->columns);
    table->nodes.count += cursor_count(in, 2);
    VECTOR_RESERVE(table->nodes, table->nodes.count);
    for (uint32_t id = 1; id < table->nodes.count; id++)
        table->nodes.items[id].parent = id - cursor_varint32(in);
    uint32_t unseen = 0;
    for (uint32_t id = 1; id < table->nodes.count; id++) {
        uint32_t code = cursor_varint32(in), frame = code ? code - 1 : unseen;
        table->nodes.items[id].frame = frame;
        if (frame >= unseen)
            unseen = frame + 1;
    }
}

// Sorts by the upper half, a byte at a time. Returns the result, and frees what it does not use.
static uint64_t *sort_keys(uint64_t *keys, size_t count, uint32_t largest) {
    uint64_t *spare = reallocate(NULL, count, sizeof *spare);
    for (unsigned shift = 32; shift < 64 && largest >> (shift - 32); shift += 8) {
        size_t starts[256 + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(uint8_t)(keys[i] >> shift) + 1]++;
        for (size_t digit = 1; digit < COUNT_OF(starts); digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[starts[(uint8_t)(keys[i] >> shift)]++] = keys[i];
        uint64_t *sorted = spare;
        spare = keys;
        keys = sorted;
    }
    free(spare);
    return keys;
}

// Pairs of node and cell, by node. The caller frees them.
static uint64_t *cells_by_node(const struct series *series) {
    uint64_t *keys = allocate(series->nodes.count, sizeof *keys);
    uint32_t largest = 0;
    bool sorted = true;
    for (uint32_t cell = 0; cell < series->nodes.count; cell++) {
        uint32_t node = series->nodes.items[cell];
        keys[cell] = id_pair(node, cell);
        sorted &= node >= largest;
        largest = node > largest ? node : largest;
    }
    return sorted ? keys : sort_keys(keys, series->nodes.count, largest);
}

static void encode_cells(struct buffer *streams, const struct series *series, size_t width) {
    uint64_t *keys = cells_by_node(series), next = 0;
    for (size_t i = 0; i < series->nodes.count; i++) {
        uint64_t node = keys[i] >> 32;
        size_t cell = (uint32_t)keys[i];
        buffer_add_varint(&streams[0], node - next);
        next = node + 1;
        for (size_t column = 0; column < width; column++)
            encode_number(&streams[1 + column], series->values.items[cell * width + column]);
    }
    free(keys);
}

struct series_encoder series_encoder_begin(const struct table *table) {
    size_t width = table->columns.count;
    return (struct series_encoder){.width = width,
                                   .streams = allocate(1 + width, sizeof(struct buffer))};
}

void series_encoder_add(struct series_encoder *encoder, const struct series *series) {
    VECTOR_PUSH(encoder->headings, (struct series_heading){series->kind, series->thread,
                                                           (uint32_t)series->nodes.count});
    encode_cells(encoder->streams, series, encoder->width);
}

void series_encoder_headings(const struct series_encoder *encoder, struct buffer *out) {
    ENCODE_VECTOR(out, HEADING_FIELDS, encoder->headings);
}

void series_encoder_free(struct series_encoder *encoder) {
    for (size_t i = 0; i <= encoder->width; i++)
        buffer_free(&encoder->streams[i]);
    free(encoder->streams);
    VECTOR_FREE(encoder->headings);
}

static void decode_nodes(struct cursor *in, struct series *series, size_t cells, size_t width) {
    series->nodes.items = reallocate(NULL, cells, sizeof *series->nodes.items);
    series->nodes.count = series->nodes.capacity = cells;
    series->values.items = reallocate(NULL, cells * width, sizeof *series->values.items);
    series->values.count = series->values.capacity = cells * width;
    uint64_t next = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        next += cursor_varint32(in);
        if (next >= NO_ID)
            cursor_fail(in, "a cell's node is out of range");
        series->nodes.items[cell] = (uint32_t)next++;
    }
}

static void decode_headings_and_nodes(struct cursor *in, struct table *table) {
    size_t count, width = table->columns.count;
    AUTO_FREE struct series_heading *headings = decode_records(in, HEADING_FIELDS, &count);
    size_t room = cursor_left(in) / (1 + width); // in cells, at a byte for each number
    for (size_t i = 0; i < count && !in->problem; i++) {
        size_t id = table->series.count;
        if (headings[i].cells > room) {
            cursor_fail(in, "there are more cells than data");
        } else if (table_series(table, headings[i].kind, headings[i].thread) != id) {
            cursor_fail(in, "a series is repeated");
        } else {
            room -= headings[i].cells;
            decode_nodes(in, &table->series.items[id], headings[i].cells, width);
        }
    }
}

void decode_series(struct cursor *in, struct table *table) {
    size_t first = table->series.count, width = table->columns.count;
    decode_headings_and_nodes(in, table);
    // Leaving out empty series keeps the work in proportion to the data.
    VECTOR(struct series *) filled = {0};
    for (size_t i = first; i < table->series.count; i++)
        if (table->series.items[i].nodes.count)
            VECTOR_PUSH(filled, &table->series.items[i]);
    for (size_t column = 0; filled.count && column < width; column++)
        for (size_t i = 0; i < filled.count; i++)
            decode_numbers(in, filled.items[i]->values.items + column, filled.items[i]->nodes.count,
                           width * sizeof(double));
    VECTOR_FREE(filled);
}
