// Builds a string in the caller's buffer, without stdio, so that it is signal safe.
#ifndef NESTPROF_RUNTIME_CORE_STRING_BUILDER_H
#define NESTPROF_RUNTIME_CORE_STRING_BUILDER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct string_builder {
    char *text; // always NUL-terminated
    size_t length, capacity;
    bool overflowed; // a piece did not fit, and was left out
};

static inline struct string_builder string_start(char *buffer, size_t capacity) {
    buffer[0] = '\0';
    return (struct string_builder){.text = buffer, .capacity = capacity};
}

static inline void string_add_bytes(struct string_builder *string, const char *bytes, size_t size) {
    if (size >= string->capacity - string->length) {
        string->overflowed = true;
        return;
    }
    memcpy(string->text + string->length, bytes, size);
    string->length += size;
    string->text[string->length] = '\0';
}

static inline void string_add(struct string_builder *string, const char *text) {
    string_add_bytes(string, text, strlen(text));
}

// As part of a file's name, which can hold no slash.
static inline void string_add_name(struct string_builder *string, const char *name) {
    for (; *name; name++)
        string_add_bytes(string, *name == '/' ? "_" : name, 1);
}

static inline void string_add_number(struct string_builder *string, uint64_t number) {
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    string_add_bytes(string, digits + first, sizeof digits - first);
}

static inline bool string_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

#endif
