#include "formats/gperftools/records.h"

#include "model/meanings.h"

enum {
    HEADER_WORDS = 5
};

static uint64_t word_at(const struct records *records, size_t offset, size_t index) {
    const uint8_t *bytes = records->bytes + offset + index * records->word;
    uint64_t value = 0;
    for (size_t i = 0; i < records->word; i++)
        value = value << 8 | bytes[records->big_endian ? i : records->word - 1 - i];
    return value;
}

static void find_end(struct records *records) {
    for (records->end = records->first;;) {
        size_t left = (records->size - records->end) / records->word;
        if (left < 3 || word_at(records, records->end, 1) > left - 2)
            return;
        size_t next = records->end + (2 + word_at(records, records->end, 1)) * records->word;
        if (word_at(records, records->end, 0) == 0 && word_at(records, records->end, 1) == 1 &&
            word_at(records, records->end, 2) == 0) {
            records->text = next;
            return;
        }
        records->end = next;
    }
}

bool records_open(struct records *records, const uint8_t *bytes, size_t size) {
    for (int variant = 0; variant < 4; variant++) {
        *records = (struct records){
            .bytes = bytes, .size = size, .word = variant < 2 ? 8 : 4, .big_endian = variant % 2};
        records->first = HEADER_WORDS * records->word;
        if (size < records->first || word_at(records, 0, 0) != 0 || word_at(records, 0, 1) != 3 ||
            word_at(records, 0, 2) != 0)
            continue;
        records->period = (double)word_at(records, 0, 3) * 1e-6;
        find_end(records);
        return true;
    }
    return false;
}

struct record record_at(const struct records *records, size_t offset) {
    size_t depth = word_at(records, offset, 1);
    return (struct record){word_at(records, offset, 0), depth, offset,
                           offset + (2 + depth) * records->word};
}

uint64_t record_address(const struct records *records, struct record record, size_t level) {
    return word_at(records, record.offset, 2 + level);
}

bool records_read(const struct records *records, struct profile *profile, address_placer *place,
                  void *context, struct error *error) {
    bool timed = records->period > 0;
    struct table *table = foreign_sample_table(
        profile, timed ? event_metric(profile, "cpu", UNIT_SECONDS, records->period)
                       : event_metric(profile, "samples", UNIT_COUNT, 1));
    uint32_t series = foreign_series(profile, table);
    for (size_t offset = records->first; offset < records->end;) {
        struct record record = record_at(records, offset);
        uint32_t node = ROOT_NODE;
        for (size_t i = record.depth; i--;) {
            const char *excess = foreign_excess(table, record.depth);
            if (excess)
                return fail(error, "byte %zu: %s", records->origin + offset, excess);
            node = place(context, table, node, record_address(records, record, i), i == 0);
        }
        double *cell = table_cell(table, series, node);
        cell[1] = cell[0] += (double)record.samples;
        offset = record.next;
    }
    if (timed)
        profile_set_counter(profile, COUNTER_RATE_ASKED, "Hz", 1 / records->period);
    if (!records->text)
        foreign_cut_short(profile, "byte", records->origin + records->end);
    return true;
}
