#include "views/layout/json.h"

#include "base/quantity.h"
#include "base/text.h"

#include <math.h>
#include <strings.h>

enum {
    LEVELS_ON_OWN_LINES = 2
};

static void write_string(FILE *stream, const char *text) {
    fputc('"', stream);
    while (*text) {
        uint32_t character;
        size_t size = text_decode(text, &character);
        bool opens_markup = character == '<' && (text[1] == '/' || text[1] == '!' ||
                                                 !strncasecmp(text + 1, "script", 6));
        if (!size)
            fputs("\\ufffd", stream);
        else if (character == '"' || character == '\\')
            fprintf(stream, "\\%c", *text);
        else if (text_is_control(character) || opens_markup)
            fprintf(stream, "\\u%04x", character);
        else
            fwrite_unlocked(text, 1, size, stream);
        text += size ? size : 1;
    }
    fputc('"', stream);
}

static void begin_value(struct json *json, const char *key) {
    if (json->after_value)
        fputc(',', json->stream);
    if (!json->compact && json->depth > 0 && json->depth <= LEVELS_ON_OWN_LINES)
        fprintf(json->stream, "\n%*s", 2 * json->depth, "");
    else if (!json->compact && json->after_value)
        fputc(' ', json->stream);
    if (key) {
        write_string(json->stream, key);
        fputs(json->compact ? ":" : ": ", json->stream);
    }
    json->after_value = true;
}

static void open_bracket(struct json *json, const char *key, char bracket) {
    begin_value(json, key);
    fputc(bracket, json->stream);
    json->depth++;
    json->after_value = false;
}

static void close_bracket(struct json *json, char bracket) {
    if (--json->depth < LEVELS_ON_OWN_LINES && json->after_value)
        fprintf(json->stream, "\n%*s", 2 * json->depth, "");
    fputc(bracket, json->stream);
    json->after_value = true;
}

void json_begin_object(struct json *json, const char *key) {
    open_bracket(json, key, '{');
}

void json_end_object(struct json *json) {
    close_bracket(json, '}');
}

void json_begin_array(struct json *json, const char *key) {
    open_bracket(json, key, '[');
}

void json_end_array(struct json *json) {
    close_bracket(json, ']');
}

void json_text(struct json *json, const char *key, const char *text) {
    begin_value(json, key);
    if (text)
        write_string(json->stream, text);
    else
        fputs("null", json->stream);
}

void json_number(struct json *json, const char *key, double number) {
    begin_value(json, key);
    fputs(isfinite(number) ? in_full(number).text : "null", json->stream);
}

void json_bool(struct json *json, const char *key, bool value) {
    begin_value(json, key);
    fputs(value ? "true" : "false", json->stream);
}

struct json json_begin_document(FILE *stream) {
    struct json json = {.stream = stream};
    json_begin_object(&json, NULL);
    json_number(&json, "schema", 1);
    return json;
}

void json_texts(struct json *json, const char *key, const char *const *texts, size_t count) {
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_text(json, NULL, texts[i]);
    json_end_array(json);
}

void json_end_document(struct json *json, const char *const *warnings, size_t count) {
    json_texts(json, "warnings", warnings, count);
    json_end_object(json);
    fputc('\n', json->stream);
}
