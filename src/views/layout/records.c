#include "views/layout/records.h"

#include "base/quantity.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct records {
    struct json *json; // or NULL, for CSV
    FILE *stream;
    bool header, after_field;
};

static void write_csv_field(struct records *records, const char *key, const char *text) {
    if (records->after_field)
        fputc(',', records->stream);
    records->after_field = true;
    text = records->header ? key : text;
    if (!strpbrk(text, ",;\"")) {
        fputs(text, records->stream);
        return;
    }
    fputc('"', records->stream);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', records->stream);
        fputc(*text, records->stream);
    }
    fputc('"', records->stream);
}

void record_text(struct records *records, const char *key, const char *text) {
    if (records->json) {
        json_text(records->json, key, text);
        return;
    }
    AUTO_FREE char *inert = text_inert_cell(text ? text : "");
    write_csv_field(records, key, inert);
}

void record_number(struct records *records, const char *key, double number) {
    if (records->json)
        json_number(records->json, key, number);
    else
        write_csv_field(records, key, isfinite(number) ? in_full(number).text : "");
}

void record_line(struct records *records, unsigned line) {
    record_number(records, "line", line ? (double)line : NAN);
}

void record_bool(struct records *records, const char *key, bool value) {
    if (records->json)
        json_bool(records->json, key, value);
    else
        write_csv_field(records, key, value ? "true" : "false");
}

struct json *records_json(struct records *records) {
    return records->json;
}

void json_records(struct json *json, const char *key, struct record_list list) {
    json_begin_array(json, key);
    for (size_t i = 0; i < list.count; i++) {
        json_begin_object(json, NULL);
        list.write(&(struct records){.json = json}, (const char *)list.items + i * list.item_size);
        json_end_object(json);
    }
    json_end_array(json);
}

void csv_records_and(FILE *stream, struct record_list list, const struct running_column *last) {
    AUTO_FREE void *blank = allocate(1, list.item_size);
    for (size_t line = 0; line <= list.count; line++) {
        struct records records = {.stream = stream, .header = line == 0};
        const void *item = line ? (const char *)list.items + (line - 1) * list.item_size : blank;
        list.write(&records, item);
        if (last)
            record_text(&records, last->key, line ? last->text(last->state, item) : NULL);
        fputc('\n', stream);
    }
}

void csv_records(FILE *stream, struct record_list list) {
    csv_records_and(stream, list, NULL);
}
