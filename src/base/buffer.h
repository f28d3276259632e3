// Growing text or bytes. Zero is the empty buffer; data, once set, always ends in a NUL.
#ifndef NESTPROF_BASE_BUFFER_H
#define NESTPROF_BASE_BUFFER_H

#include "base/memory.h"

#include <stdint.h>

struct buffer {
    char *data;
    size_t size, capacity;
};

char *buffer_extend(struct buffer *buffer, size_t size); // returns the new bytes, to be filled
void buffer_add(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char character);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_add_varint(struct buffer *buffer, uint64_t value); // unsigned LEB128
void buffer_truncate(struct buffer *buffer, size_t size);

const char *buffer_text(const struct buffer *buffer); // "" when empty
char *buffer_take(struct buffer *buffer);             // the caller frees; leaves the buffer empty
void buffer_free(struct buffer *buffer);

#endif
