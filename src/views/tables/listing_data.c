#include "views/tables/listing_data.h"

#include "base/buffer.h"

#include <math.h>

#define DEEPEST_PATH 1000 // paths grow with the square of the depth

const char *const row_kind_names[] = {"function", "timer", "stage", "mpi", "other"};

static void write_values(struct records *records, const struct row *row) {
    record_number(records, "self", row->self);
    record_number(records, "total", row->total);
    record_number(records, "calls", row->calls);
    record_number(records, "min", row->min);
    record_number(records, "max", row->max);
    record_number(records, "min_rank", row->min_rank);
    record_number(records, "max_rank", row->max_rank);
}

static void write_source(struct records *records, const struct label *label) {
    record_text(records, "full_name", label->full_name);
    record_text(records, "file", label->file);
    record_number(records, "line", label->line ? (double)label->line : NAN);
}

void write_top_row(struct records *records, const void *item) {
    const struct row *row = item;
    record_text(records, "name", row->label.name);
    record_text(records, "module", row->label.module);
    record_text(records, "stage", row->label.stage);
    write_values(records, row);
    record_text(records, "kind", row_kind_names[row->label.kind]);
    record_number(records, "flops", row->flops);
    record_number(records, "position", row->position);
    record_number(records, "self_samples", row->self_samples);
    record_number(records, "total_samples", row->total_samples);
    write_source(records, &row->label);
}

void write_tree_row(struct records *records, const void *item) {
    const struct row *row = item;
    record_text(records, "name", row->label.name);
    record_number(records, "depth", row->depth);
    record_text(records, "kind", row_kind_names[row->label.kind]);
    write_values(records, row);
    record_number(records, "ranks_present", row->ranks_present);
    record_number(records, "flops", row->flops);
    record_number(records, "messages", row->messages);
    record_number(records, "bytes", row->bytes);
    record_number(records, "reductions", row->reductions);
    record_text(records, "module", row->label.module);
    record_bool(records, "inlined", row->inlined);
    record_bool(records, "inferred", row->inferred);
}

void write_callers_row(struct records *records, const void *item) {
    static const char *const relations[] = {"match", "caller", "callee"};
    const struct row *row = item;
    record_text(records, "name", row->label.name);
    record_text(records, "module", row->label.module);
    record_text(records, "relation", relations[row->relation]);
    write_values(records, row);
}

void json_listing_header(struct json *json, const struct listing *listing) {
    json_text(json, "selection", listing->selection);
    json_text(json, "metric", listing->metric);
    json_text(json, "unit", listing->unit_name);
    json_number(json, "total", listing->total);
    json_number(json, "samples", listing->samples);
    json_text(json, "stat", listing->metric ? statistic_names[listing->statistic] : NULL);
}

void print_listing_data(const struct output *output, const struct listing *listing,
                        record_writer *write_row) {
    if (output->format == FORMAT_CSV) {
        csv_records(output->stream, RECORDS_OF(listing->rows, write_row));
        return;
    }
    struct json json = json_begin_document(output->stream);
    json_listing_header(&json, listing);
    json_records(&json, "rows", RECORDS_OF(listing->rows, write_row));
    json_end_document(&json, listing->warnings.items, listing->warnings.count);
}

struct trail {
    struct buffer path;
    size_t ends[DEEPEST_PATH]; // of the latest path of each depth
};

static const char *path_of_row(void *state, const void *item) {
    struct trail *trail = state;
    const struct row *row = item;
    if (row->depth >= DEEPEST_PATH)
        return NULL;
    buffer_truncate(&trail->path, row->depth ? trail->ends[row->depth - 1] : 0);
    buffer_printf(&trail->path, "%s%s", row->depth ? ";" : "", row->label.name);
    trail->ends[row->depth] = trail->path.size;
    return buffer_text(&trail->path);
}

void print_tree_csv(FILE *stream, const struct listing *tree, record_writer *write_row) {
    struct trail trail = {0};
    csv_records_and(stream, RECORDS_OF(tree->rows, write_row),
                    &(struct running_column){"path", path_of_row, &trail});
    buffer_free(&trail.path);
}
