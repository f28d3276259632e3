#include "views/tables/listing_data.h"

#include "analysis/engine/columns.h"
#include "base/buffer.h"

#include <math.h>

#define DEEPEST_PATH 1000 // paths grow with the square of the depth

const char *const row_kind_names[] = {"function", "timer", "stage", "mpi", "other"};

static void write_column(struct records *records, const struct row *row,
                         const struct row_column *column) {
    if (column->type == TYPE_TEXT)
        record_text(records, column->name, row_text(row, column));
    else
        record_number(records, column->name, row_number(NULL, row, column));
}

// `found` keeps the columns, since looking them up for each row would cost a tenth of the time.
static void write_columns(struct records *records, const struct row *row, const char *const *names,
                          const struct row_column **found) {
    for (size_t i = 0; names[i]; i++) {
        found[i] = found[i] ?: row_column(names[i]);
        write_column(records, row, found[i]);
    }
}

#define WRITE_COLUMNS(records, row, ...)                                                           \
    {                                                                                              \
        static const char *const names[] = {__VA_ARGS__, NULL};                                    \
        static const struct row_column *found[COUNT_OF(names)];                                    \
        write_columns(records, row, names, found);                                                 \
    }
#define VALUES "self", "total", "calls", "min", "max", "min_rank", "max_rank"

void write_ratios(struct records *records, struct amounts amounts) {
    struct json *json = records_json(records);
    if (!json || !amounts.values || !column_is_ratio(amounts.columns))
        return;
    json_begin_object(json, "ratios");
    for (size_t i = 0; amounts.columns[i].name; i++)
        json_number(json, amounts.columns[i].name, amounts.values[i]);
    json_end_object(json);
}

void write_mix(struct records *records, const struct mix *mix) {
    record_number(records, "vector", mix->vector);
    record_number(records, "vector_bits", mix->vector_bits);
    record_number(records, "memory_share", mix->memory);
    record_number(records, "division_share", mix->division);
}

void write_top_row(struct records *records, const void *item) {
    const struct row *row = item;
    WRITE_COLUMNS(records, row, "name", "module", "stage", VALUES);
    record_text(records, "kind", row_kind_names[row->label.kind]);
    WRITE_COLUMNS(records, row, "flops");
    record_number(records, "position", row->position);
    WRITE_COLUMNS(records, row, "self_samples", "total_samples", "full_name", "file");
    record_line(records, row->label.line);
    write_mix(records, &row->mix);
    write_ratios(records, row->amounts);
}

void write_tree_row(struct records *records, const void *item) {
    const struct row *row = item;
    WRITE_COLUMNS(records, row, "name");
    record_number(records, "depth", row->depth);
    record_text(records, "kind", row_kind_names[row->label.kind]);
    WRITE_COLUMNS(records, row, VALUES, "ranks_present", "flops", "messages", "bytes", "reductions",
                  "module");
    record_bool(records, "inlined", row->inlined);
    record_bool(records, "inferred", row->inferred);
    if (!row->label.is_python || !records_json(records))
        return;
    record_text(records, "file", row->label.file);
    record_line(records, row->label.line);
}

void write_timer_row(struct records *records, const void *item) {
    const struct row *row = item;
    write_tree_row(records, row);
    WRITE_COLUMNS(records, row, "longest", "thread_sum", "cpu", "cpu_total");
    struct json *json = records_json(records);
    if (!json)
        return;
    json_begin_object(json, "counters");
    for (const struct row_column *own = row->amounts.columns; own && own->name; own++)
        if (column_is_counter(own))
            json_number(json, own->name, row_number(NULL, row, own));
    json_end_object(json);
}

void write_callers_row(struct records *records, const void *item) {
    static const char *const relations[] = {"match", "caller", "callee"};
    const struct row *row = item;
    WRITE_COLUMNS(records, row, "name", "module");
    record_text(records, "relation", relations[row->relation]);
    WRITE_COLUMNS(records, row, VALUES);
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
    if (write_row == write_top_row)
        json_text(&json, "vector_unknown", listing->mix_unknown);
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
