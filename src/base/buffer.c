#include "base/buffer.h"

#include "base/vector.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

char *buffer_extend(struct buffer *buffer, size_t size) {
    buffer->data = vector_grow(buffer->data, &buffer->capacity, buffer->size + size + 1, 1);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return buffer->data + buffer->size - size;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t size) {
    char *end = buffer_extend(buffer, size);
    if (size)
        memcpy(end, bytes, size);
}

void buffer_add_text(struct buffer *buffer, const char *text) {
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_char(struct buffer *buffer, char character) {
    *buffer_extend(buffer, 1) = character;
}

void buffer_printf(struct buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (size < 0)
        return;
    va_start(arguments, format);
    vsnprintf(buffer_extend(buffer, (size_t)size), (size_t)size + 1, format, arguments);
    va_end(arguments);
}

void buffer_add_varint(struct buffer *buffer, uint64_t value) {
    const size_t longest = 10;
    buffer->data = vector_grow(buffer->data, &buffer->capacity, buffer->size + longest + 1, 1);
    char *next = buffer->data + buffer->size;
    for (; value >= 0x80; value >>= 7)
        *next++ = (char)(value | 0x80);
    *next++ = (char)value;
    *next = '\0';
    buffer->size = (size_t)(next - buffer->data);
}

void buffer_truncate(struct buffer *buffer, size_t size) {
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = '\0';
    }
}

const char *buffer_text(const struct buffer *buffer) {
    return buffer->data ? buffer->data : "";
}

char *buffer_take(struct buffer *buffer) {
    char *text = buffer->data ? buffer->data : copy_text("");
    *buffer = (struct buffer){0};
    return text;
}

void buffer_free(struct buffer *buffer) {
    free(buffer->data);
    *buffer = (struct buffer){0};
}
