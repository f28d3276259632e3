#include "base/process_file.h"

#include <fcntl.h>
#include <unistd.h>

struct buffer process_file(uint64_t pid, const char *name) {
    struct buffer contents = {0};
    buffer_extend(&contents, 0);
    AUTO_FREE char *path = pid == PROCESS_SELF ? format_text("/proc/self/%s", name)
                                               : format_text("/proc/%ju/%s", (uintmax_t)pid, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return contents;
    char block[4096];
    for (ssize_t size; (size = read(file, block, sizeof block)) > 0;)
        buffer_add(&contents, block, (size_t)size);
    close(file);
    return contents;
}
