#include "runtime/core/pool.h"

#include "layout/run.h"
#include "runtime/core/kernel.h"
#include "runtime/core/settings.h"
#include "runtime/core/string_builder.h"

#include <alloca.h>
#include <fcntl.h>

static int open_pool(const struct arena_header *identity, int flags) {
    // No larger than needed: a fork may come on a small stack.
    size_t capacity = strlen(settings.directory) + sizeof identity->host + sizeof identity->run_id +
                      sizeof RUN_POOL_SUFFIX;
    struct string_builder path = string_start(alloca(capacity), capacity);
    string_add(&path, settings.directory);
    string_add(&path, "/");
    string_add_name(&path, identity->host);
    string_add(&path, "-");
    string_add_name(&path, identity->run_id);
    string_add(&path, RUN_POOL_SUFFIX);
    return kernel_open(path.text, flags);
}

void pool_create(const struct arena_header *identity) {
    int file = open_pool(identity, O_WRONLY | O_CREAT | O_EXCL);
    if (file >= 0)
        kernel_close(file);
}

// Appending both claims the slot and reserves its room on the disk.
static void *append_slot(int file) {
    static char zeros[RUN_SLOT_SIZE];
    if (syscall(SYS_write, file, zeros, sizeof zeros) != RUN_SLOT_SIZE)
        return NULL;
    long end = syscall(SYS_lseek, file, 0L, SEEK_CUR);
    if (end <= 0 || end % RUN_SLOT_SIZE != 0)
        return NULL;
    void *slot = kernel_map(file, (size_t)end - RUN_SLOT_SIZE, RUN_SLOT_SIZE);
    if (slot)
        kernel_hide_from_children(slot, RUN_SLOT_SIZE);
    return slot;
}

void *pool_take_slot(const struct arena_header *identity) {
    // Other processes may take the pool past any limit of ours.
    int file = kernel_allows_file_size(SIZE_MAX) ? open_pool(identity, O_RDWR | O_APPEND) : -1;
    if (file < 0)
        return NULL;
    void *slot = append_slot(file);
    kernel_close(file);
    return slot;
}
