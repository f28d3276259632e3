// Bytes put aside for later. Past a few megabytes they go to a nameless file in $TMPDIR, /var/tmp
// or /tmp; where that fails they stay in memory. Zero is the empty spool.
#ifndef NESTPROF_BASE_SPOOL_H
#define NESTPROF_BASE_SPOOL_H

#include "base/buffer.h"
#include "base/error.h"

struct spool {
    bool has_file, file_failed;
    int file;
    uint64_t filed;     // the bytes that are in the file
    struct buffer rest; // those that follow
};

static inline uint64_t spool_size(const struct spool *spool) {
    return spool->filed + spool->rest.size;
}

void spool_add(struct spool *spool, const void *bytes, size_t size);
// Moves *offset past what it reads, which must lie within one spool_add.
bool spool_read(const struct spool *spool, uint64_t *offset, void *bytes, size_t size,
                struct error *error);
void spool_free(struct spool *spool);

#endif
