#include "base/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    KEPT_IN_MEMORY = 8 << 20
};

static bool open_file(struct spool *spool) {
    const char *const folders[] = {getenv("TMPDIR"), "/var/tmp", "/tmp"};
    for (size_t i = 0; i < COUNT_OF(folders) && !spool->has_file; i++) {
        spool->file = folders[i] ? open(folders[i], O_TMPFILE | O_RDWR | O_CLOEXEC, 0600) : -1;
        spool->has_file = spool->file >= 0;
    }
    return spool->has_file;
}

// Passing the limit would raise a signal.
static bool may_grow_to(uint64_t size) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

static bool add_to_file(struct spool *spool, const char *bytes, size_t size) {
    spool->file_failed =
        spool->file_failed || !open_file(spool) || !may_grow_to(spool->filed + size);
    for (size_t done = 0; done < size && !spool->file_failed;) {
        ssize_t written = write(spool->file, bytes + done, size - done);
        spool->file_failed = written <= 0;
        done += (size_t)written;
    }
    spool->filed += spool->file_failed ? 0 : size;
    return !spool->file_failed;
}

void spool_add(struct spool *spool, const void *bytes, size_t size) {
    bool is_large = size > KEPT_IN_MEMORY;
    if ((is_large || spool->rest.size > KEPT_IN_MEMORY) &&
        add_to_file(spool, spool->rest.data, spool->rest.size))
        buffer_truncate(&spool->rest, 0);
    if (!is_large || !add_to_file(spool, bytes, size))
        buffer_add(&spool->rest, bytes, size);
}

bool spool_read(const struct spool *spool, uint64_t *offset, void *bytes, size_t size,
                struct error *error) {
    uint64_t start = *offset;
    *offset += size;
    if (size && start >= spool->filed) {
        memcpy(bytes, spool->rest.data + (start - spool->filed), size);
        return true;
    }
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(spool->file, (char *)bytes + done, size - done, (off_t)(start + done));
        if (got <= 0)
            return fail(error, "cannot read a temporary file: %s", strerror(got ? errno : EIO));
        done += (size_t)got;
    }
    return true;
}

void spool_free(struct spool *spool) {
    if (spool->has_file)
        close(spool->file);
    buffer_free(&spool->rest);
    *spool = (struct spool){0};
}
