#include "base/input_file.h"

#include "base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_STREAM_GIB 4U

static bool read_to_end(int descriptor, struct buffer *contents, struct error *error) {
    char piece[64 * 1024];
    for (ssize_t size; (size = read(descriptor, piece, sizeof piece));) {
        if (size > 0)
            buffer_add(contents, piece, (size_t)size);
        else if (errno != EINTR)
            return fail(error, "%s", strerror(errno));
        if (contents->size > (uint64_t)MAX_STREAM_GIB << 30)
            return fail(error, "over %u GiB came through a pipe; save it as a file first",
                        MAX_STREAM_GIB);
    }
    return true;
}

bool input_file_from(struct input_file *file, int descriptor, struct error *error) {
    struct stat status;
    if (fstat(descriptor, &status))
        return fail(error, "%s", strerror(errno));
    if (S_ISREG(status.st_mode) && status.st_size > 0) {
        void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (bytes != MAP_FAILED) {
            *file = (struct input_file){bytes, (size_t)status.st_size, true};
            return true;
        }
        lseek(descriptor, 0, SEEK_SET); // some filesystems cannot map
    }
    struct buffer contents = {0};
    if (!read_to_end(descriptor, &contents, error)) {
        buffer_free(&contents);
        return false;
    }
    *file = (struct input_file){.size = contents.size};
    file->bytes = (const uint8_t *)buffer_take(&contents);
    return true;
}

bool input_file_open(struct input_file *file, const char *path, struct error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return fail(error, "%s", strerror(errno));
    bool ok = input_file_from(file, descriptor, error);
    close(descriptor);
    return ok;
}

void input_file_close(struct input_file *file) {
    if (file->mapped)
        munmap((void *)file->bytes, file->size);
    else
        free((void *)file->bytes);
    *file = (struct input_file){0};
}
