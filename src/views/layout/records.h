// A list of flat records for programs, written field by field as a JSON array or as CSV.
#ifndef NESTPROF_VIEWS_LAYOUT_RECORDS_H
#define NESTPROF_VIEWS_LAYOUT_RECORDS_H

#include "views/layout/json.h"

struct records;

// Writes the fields of one item, the same ones whatever the item.
typedef void record_writer(struct records *records, const void *item);

void record_text(struct records *records, const char *key, const char *text); // NULL is unknown
void record_number(struct records *records, const char *key, double number);  // NAN is unknown
void record_line(struct records *records, unsigned line); // as "line"; 0 is unknown
void record_bool(struct records *records, const char *key, bool value);

struct json *records_json(struct records *records); // for nested fields; NULL in CSV

struct record_list {
    const void *items;
    size_t count, item_size;
    record_writer *write;
};

#define RECORDS_OF(vector, writer)                                                                 \
    ((struct record_list){(vector).items, (vector).count, sizeof *(vector).items, writer})

// A limit of 0, as in `-n 0`, is none.
static inline size_t at_most(size_t count, size_t limit) {
    return limit && limit < count ? limit : count;
}

void json_records(struct json *json, const char *key, struct record_list list);
// Takes the header from the fields of an item of zeros. Text that a spreadsheet would run as a
// formula gets a leading apostrophe.
void csv_records(FILE *stream, struct record_list list);

// A last column whose text depends on the items before. `text` gets each in order.
struct running_column {
    const char *key;
    const char *(*text)(void *state, const void *item);
    void *state;
};

void csv_records_and(FILE *stream, struct record_list list, const struct running_column *last);

#endif
