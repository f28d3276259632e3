#include "views/page/page_rows.h"

#include "analysis/engine/mix.h"
#include "views/tables/listing_data.h"

#include <math.h>

double page_id_of(const struct label *label) {
    return label->function == NO_ID ? -1.0 : label->function;
}

static void write_columns(struct json *json, const char *key, const struct listing *listing,
                          shown_columns shown) {
    json_begin_array(json, key);
    for (size_t i = 0; i < shown.count; i++) {
        const struct row_column *column = shown.items[i].column;
        const char *unit = unit_names[column_unit(listing, column)];
        // A user's counter may have the name of another column.
        AUTO_FREE char *name =
            format_text("%s%s", column_is_counter(column) ? "counter:" : "", column->name);
        json_begin_object(json, NULL);
        json_text(json, "key", name);
        json_text(json, "title", shown.items[i].title);
        json_text(json, "unit", column->type == TYPE_SHARE ? "share" : unit);
        json_bool(json, "minor", shown.items[i].minor);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_if_known(struct json *json, const char *key, const char *text) {
    if (text)
        json_text(json, key, text);
}

static void write_row(struct json *json, const struct listing *listing, const struct row *row,
                      shown_columns shown) {
    json_begin_object(json, NULL);
    json_number(json, "id", page_id_of(&row->label));
    json_text(json, "name", row->label.name);
    json_text(json, "kind", row_kind_names[row->label.kind]);
    write_if_known(json, "full_name", row->label.full_name);
    write_if_known(json, "module", row->label.module);
    write_if_known(json, "stage", row->label.stage);
    write_if_known(json, "file", row->label.file);
    AUTO_FREE char *mix = mix_in_words(&row->mix);
    write_if_known(json, "mix", mix);
    if (row->waits)
        json_bool(json, "waits", true);
    json_number(json, "line", row->label.line);
    json_number(json, "depth", row->depth);
    json_number(json, "self", row->self);
    json_number(json, "total", row->total);
    json_number(json, "min_rank", row->min_rank);
    json_number(json, "max_rank", row->max_rank);
    json_begin_array(json, "figures");
    for (size_t i = 0; i < shown.count; i++) {
        double value = row_number(listing, row, shown.items[i].column);
        json_number(json, NULL,
                    value == 0 && column_is_counter(shown.items[i].column) ? NAN : value);
    }
    json_end_array(json);
    json_end_object(json);
}

void write_page_rows(struct document *document, const char *key, const struct listing *listing,
                     enum table_kind kind) {
    struct json *json = &document->json;
    shown_columns shown = columns_shown(listing, kind);
    AUTO_FREE char *columns_key = format_text("%s_columns", key);
    write_columns(json, columns_key, listing, shown);
    json_begin_array(json, key);
    for (size_t i = 0; i < listing->rows.count; i++)
        write_row(json, listing, &listing->rows.items[i], shown);
    json_end_array(json);
    document_add_names(document, listing);
    VECTOR_FREE(shown);
}
