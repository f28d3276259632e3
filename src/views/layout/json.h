// Writes JSON to a stream. `key` is NULL inside an array and for the document itself.
#ifndef NESTPROF_VIEWS_LAYOUT_JSON_H
#define NESTPROF_VIEWS_LAYOUT_JSON_H

#include <stdbool.h>
#include <stdio.h>

struct json {
    FILE *stream;
    int depth;
    bool after_value;
    bool compact; // no blanks or line breaks
};

// Opens the document with its schema; closing it adds the warnings.
struct json json_begin_document(FILE *stream);
void json_end_document(struct json *json, const char *const *warnings, size_t count);

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

// NULL and NAN become null. Bytes that are not UTF-8 become U+FFFD. The result is safe to put
// inside an HTML script element.
void json_text(struct json *json, const char *key, const char *text);
void json_number(struct json *json, const char *key, double number);
void json_texts(struct json *json, const char *key, const char *const *texts, size_t count);
void json_bool(struct json *json, const char *key, bool value);

#endif
