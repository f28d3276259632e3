#include "views/tables/messages_view.h"

#include "base/quantity.h"
#include "base/text.h"
#include "views/layout/grid.h"
#include "views/layout/records.h"
#include "views/tables/lateness_view.h"

#include <math.h>

enum {
    BAR_WIDTH = 20
};

static void write_pair(struct records *records, const void *item) {
    const struct rank_pair *pair = item;
    record_number(records, "from", pair->from);
    record_number(records, "to", pair->to);
    record_number(records, "messages", pair->sent.messages);
    record_number(records, "bytes", pair->sent.bytes);
}

static void write_size(struct records *records, const void *item) {
    const struct size_count *size = item;
    record_number(records, "up_to", size->up_to);
    record_number(records, "messages", size->messages);
}

static void json_volume(struct json *json, const char *key, struct volume volume) {
    json_begin_object(json, key);
    json_number(json, "messages", volume.messages);
    json_number(json, "bytes", volume.bytes);
    json_end_object(json);
}

void json_traffic(struct json *json, const struct traffic *traffic) {
    json_volume(json, "total", traffic->all);
    json_volume(json, "unlisted", traffic->unlisted);
    json_volume(json, "outside", traffic->outside);
    json_number(json, "pair_count", traffic->known ? (double)traffic->pair_count : NAN);
    json_records(json, "pairs", RECORDS_OF(traffic->pairs, write_pair));
    json_records(json, "sizes", RECORDS_OF(traffic->sizes, write_size));
}

void json_traffic_matrix(struct json *json, const struct traffic_matrix *matrix) {
    VECTOR(struct rank_pair) cells = {0};
    for (uint32_t from = 0; from < MATRIX_BINS; from++)
        for (uint32_t to = 0; to < MATRIX_BINS; to++)
            if (matrix->cells[from][to].messages > 0)
                VECTOR_PUSH(cells, (struct rank_pair){from, to, matrix->cells[from][to]});
    json_number(json, "bin_width", matrix->width);
    json_number(json, "last_rank", matrix->last_rank);
    json_records(json, "cells", RECORDS_OF(cells, write_pair));
    VECTOR_FREE(cells);
}

static void print_summary(const struct output *output, const struct traffic *traffic) {
    AUTO(buffer_free) struct buffer text = {0};
    if (traffic->all.messages > 0)
        buffer_printf(&text, "%s sent in %s point-to-point message%s, between %s pair%s of ranks.",
                      in_bytes(traffic->all.bytes).text, in_count(traffic->all.messages).text,
                      plural(traffic->all.messages), in_count((double)traffic->pair_count).text,
                      plural((double)traffic->pair_count));
    else
        buffer_add_text(&text, "No point-to-point message was sent.");
    buffer_add_text(&text, " Collectives and one-sided calls are not in the pairs or sizes; "
                           "`timers` has their bytes.");
    print_paragraph(output, "", text.data);
}

static void print_pairs(const struct output *output, const struct traffic *traffic) {
    struct grid grid = {.margin = 2};
    for (size_t i = 0; i < traffic->pairs.count; i++) {
        const struct rank_pair *pair = &traffic->pairs.items[i];
        grid_add(&grid, "from", GRID_NUMBER, in_full(pair->from).text);
        grid_add(&grid, "to", GRID_NUMBER, in_full(pair->to).text);
        grid_add(&grid, "bytes", GRID_NUMBER, in_bytes(pair->sent.bytes).text);
        grid_add(&grid, "share", GRID_NUMBER,
                 in_percent(pair->sent.bytes / traffic->all.bytes).text);
        grid_add(&grid, "messages", GRID_NUMBER, in_count(pair->sent.messages).text);
        grid_add(&grid, "mean size", GRID_NUMBER,
                 in_bytes(round(pair->sent.bytes / pair->sent.messages)).text);
        grid_end_row(&grid);
    }
    AUTO_FREE char *heading =
        traffic->pairs.count < traffic->pair_count
            ? format_text("Pairs: %zu of %s (-n 0 lists all)", traffic->pairs.count,
                          in_count((double)traffic->pair_count).text)
            : copy_text("Pairs");
    print_heading(output, heading);
    grid_print(&grid, output);
}

static void print_sizes(const struct output *output, const struct traffic *traffic) {
    struct grid grid = {.margin = 2};
    double all = 0;
    for (size_t i = 0; i < traffic->sizes.count; i++)
        all += traffic->sizes.items[i].messages;
    for (size_t i = 0; i < traffic->sizes.count; i++) {
        const struct size_count *size = &traffic->sizes.items[i];
        AUTO(buffer_free) struct buffer bar = {0};
        for (int mark = 0; mark + 0.5 < BAR_WIDTH * size->messages / all; mark++)
            buffer_add_text(&bar, "#");
        grid_add(&grid, "up to", GRID_NUMBER, in_bytes(size->up_to).text);
        grid_add(&grid, "messages", GRID_NUMBER, in_count(size->messages).text);
        grid_add(&grid, "share", GRID_NUMBER, in_percent(size->messages / all).text);
        if (output->format == FORMAT_TEXT)
            grid_add(&grid, "", GRID_MINOR_TEXT, buffer_text(&bar));
        grid_end_row(&grid);
    }
    print_heading(output, "Sizes");
    grid_print(&grid, output);
}

void view_messages(const struct output *output, const struct traffic *traffic,
                   const struct lateness *lateness, size_t limit) {
    const struct listing *texts = &traffic->texts;
    if (output->format == FORMAT_CSV) {
        csv_records(output->stream, RECORDS_OF(traffic->pairs, write_pair));
    } else if (output->format == FORMAT_JSON) {
        struct json json = json_begin_document(output->stream);
        json_text(&json, "selection", texts->selection);
        json_traffic(&json, traffic);
        json_lateness(&json, lateness, limit);
        json_end_document(&json, texts->warnings.items, texts->warnings.count);
    } else if (traffic->known) {
        print_selection(output, texts->selection);
        print_summary(output, traffic);
        if (traffic->pairs.count)
            print_pairs(output, traffic);
        if (traffic->sizes.count)
            print_sizes(output, traffic);
        print_lateness(output, lateness, limit);
    }
}
