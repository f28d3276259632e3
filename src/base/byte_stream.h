// The bytes of a file, a pipe or standard input, piece by piece, through gzip or zstd if need be.
#ifndef NESTPROF_BASE_BYTE_STREAM_H
#define NESTPROF_BASE_BYTE_STREAM_H

#include "base/error.h"

#include <stdint.h>

struct byte_stream;

// The descriptor stays the caller's. Reading reports its progress.
struct byte_stream *byte_stream_new(int descriptor);
void byte_stream_free(struct byte_stream *stream);

// Compressed data may give this many MiB, and beyond that `ratio` times its own size.
struct expansion {
    unsigned free_mib, ratio;
};

// Reading fails once everything read so far is past the limit. At first there is none.
void byte_stream_limit(struct byte_stream *stream, struct expansion limit);

// Fills the buffer, unless the data ends or cannot be read. Returns the number of bytes.
size_t byte_stream_read(struct byte_stream *stream, void *bytes, size_t size);

// These are meaningful once a read has come back short.
bool byte_stream_check(const struct byte_stream *stream, struct error *error);
bool byte_stream_was_cut(const struct byte_stream *stream); // compressed data that stops midway

bool byte_stream_is_compressed(const struct byte_stream *stream);

#endif
