#include "base/byte_stream.h"

#include "base/progress.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

enum {
    RAW_SIZE = 128 << 10,
    ANY_GZIP_WINDOW = 15 + 16
};

struct byte_stream {
    int descriptor;
    uint64_t done, size, expanded;
    struct expansion limit;
    bool is_gzip;
    z_stream gzip;
    ZSTD_DStream *zstd; // NULL unless it is that
    bool within_frame, ended, failed;
    struct error failure;
    size_t raw_start, raw_end;
    uint8_t raw[RAW_SIZE];
};

static size_t read_fully(struct byte_stream *stream, uint8_t *bytes, size_t size) {
    size_t filled = 0;
    while (filled < size && !stream->ended) {
        ssize_t got = read(stream->descriptor, bytes + filled, size - filled);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0) {
            stream->failed = true;
            error_set(&stream->failure, "%s", strerror(errno));
        }
        stream->ended = got <= 0;
        filled += got > 0 ? (size_t)got : 0;
    }
    stream->done += filled;
    progress_report("Reading", stream->done, stream->size);
    return filled;
}

static void refill(struct byte_stream *stream) {
    stream->raw_start = 0;
    stream->raw_end = read_fully(stream, stream->raw, sizeof stream->raw);
}

struct byte_stream *byte_stream_new(int descriptor) {
    struct byte_stream *stream = allocate(1, sizeof *stream);
    struct stat status;
    stream->descriptor = descriptor;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        stream->size = (uint64_t)status.st_size;
    refill(stream);
    stream->is_gzip =
        !memcmp(stream->raw, "\x1f\x8b", 2) && inflateInit2(&stream->gzip, ANY_GZIP_WINDOW) == Z_OK;
    if (!memcmp(stream->raw, "\x28\xb5\x2f\xfd", 4))
        stream->zstd = ZSTD_createDStream();
    return stream;
}

void byte_stream_free(struct byte_stream *stream) {
    if (stream->is_gzip)
        inflateEnd(&stream->gzip);
    ZSTD_freeDStream(stream->zstd);
    free(stream);
}

void byte_stream_limit(struct byte_stream *stream, struct expansion limit) {
    stream->limit = limit;
}

static uint64_t bytes_used(const struct byte_stream *stream) {
    return stream->done - (stream->raw_end - stream->raw_start);
}

static void check_expansion(struct byte_stream *stream) {
    struct expansion limit = stream->limit;
    if (stream->failed || !limit.ratio ||
        stream->expanded <= ((uint64_t)limit.free_mib << 20) + limit.ratio * bytes_used(stream))
        return;
    stream->failed = true;
    error_set(&stream->failure,
              "byte %" PRIu64 ": the data expands past the limit of %u MiB plus %u times its size. "
              "If it is a profile, decompress it first",
              bytes_used(stream), limit.free_mib, limit.ratio);
}

static void note_damage(struct byte_stream *stream, const char *kind, const char *cause) {
    stream->failed = true;
    error_set(&stream->failure, "byte %" PRIu64 ": the %s data is damaged (%s)", bytes_used(stream),
              kind, cause);
}

static size_t inflate_some(struct byte_stream *stream, uint8_t *bytes, size_t size) {
    z_stream *gzip = &stream->gzip;
    uInt room = size < RAW_SIZE ? (uInt)size : RAW_SIZE;
    // Tape and some archivers pad the last member with zeros.
    while (!stream->within_frame && stream->raw_start < stream->raw_end &&
           !stream->raw[stream->raw_start])
        stream->raw_start++;
    if (!stream->within_frame && stream->raw_start == stream->raw_end)
        return 0;
    gzip->next_in = stream->raw + stream->raw_start;
    gzip->avail_in = (uInt)(stream->raw_end - stream->raw_start);
    gzip->next_out = bytes;
    gzip->avail_out = room;
    int status = inflate(gzip, Z_NO_FLUSH);
    stream->raw_start = stream->raw_end - gzip->avail_in;
    stream->within_frame = status != Z_STREAM_END;
    if (status == Z_STREAM_END)
        inflateReset(gzip);
    else if (status != Z_OK && status != Z_BUF_ERROR)
        note_damage(stream, "gzip", gzip->msg ? gzip->msg : "no reason given");
    return room - gzip->avail_out;
}

static size_t unzstd_some(struct byte_stream *stream, uint8_t *bytes, size_t size) {
    if (!stream->within_frame && stream->raw_start == stream->raw_end)
        return 0;
    ZSTD_inBuffer in = {stream->raw, stream->raw_end, stream->raw_start};
    ZSTD_outBuffer out = {bytes, size, 0};
    size_t status = ZSTD_decompressStream(stream->zstd, &out, &in);
    stream->raw_start = in.pos;
    stream->within_frame = status != 0;
    if (ZSTD_isError(status))
        note_damage(stream, "zstd", ZSTD_getErrorName(status));
    return out.pos;
}

static size_t read_plain(struct byte_stream *stream, uint8_t *bytes, size_t size) {
    size_t held = stream->raw_end - stream->raw_start, taken = held < size ? held : size;
    memcpy(bytes, stream->raw + stream->raw_start, taken);
    stream->raw_start += taken;
    return taken + read_fully(stream, bytes + taken, size - taken);
}

size_t byte_stream_read(struct byte_stream *stream, void *bytes, size_t size) {
    if (!byte_stream_is_compressed(stream))
        return read_plain(stream, bytes, size);
    size_t filled = 0;
    while (filled < size && !stream->failed) {
        if (stream->raw_start == stream->raw_end)
            refill(stream);
        bool starved = stream->raw_start == stream->raw_end;
        size_t got = (stream->is_gzip ? inflate_some : unzstd_some)(
            stream, (uint8_t *)bytes + filled, size - filled);
        if (starved && !got)
            break;
        filled += got;
    }
    stream->expanded += filled;
    check_expansion(stream);
    return filled;
}

bool byte_stream_check(const struct byte_stream *stream, struct error *error) {
    if (stream->failed)
        *error = stream->failure;
    return !stream->failed;
}

bool byte_stream_was_cut(const struct byte_stream *stream) {
    return stream->within_frame && stream->ended;
}

bool byte_stream_is_compressed(const struct byte_stream *stream) {
    return stream->is_gzip || stream->zstd;
}
