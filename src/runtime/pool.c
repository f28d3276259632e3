#include "runtime/pool.h"

#include "layout/run.h"
#include "runtime/kernel.h"
#include "runtime/settings.h"
#include "runtime/string_builder.h"

#include <alloca.h>
#include <fcntl.h>

static void add_name(struct string_builder *path, const char *name) {
    for (; *name; name++)
        string_add_bytes(path, *name == '/' ? "_" : name, 1);
}

static int open_pool(const struct arena_header *identity, int flags) {
    // No larger than needed: a fresh page of stack is a page fault.
    size_t capacity = strlen(settings.directory) + sizeof identity->host + sizeof identity->run_id +
                      sizeof RUN_POOL_SUFFIX;
    struct string_builder path = string_start(alloca(capacity), capacity);
    string_add(&path, settings.directory);
    string_add(&path, "/");
    add_name(&path, identity->host);
    string_add(&path, "-");
    add_name(&path, identity->run_id);
    string_add(&path, RUN_POOL_SUFFIX);
    return kernel_open(path.text, flags);
}

void pool_create(const struct arena_header *identity) {
    int file = open_pool(identity, O_WRONLY | O_CREAT | O_EXCL);
    if (file >= 0)
        kernel_close(file);
}

// Appending both claims the slot and reserves its room on the disk. Returns its offset, or -1.
static long append_slot(int file) {
    static const char zeros[RUN_SLOT_SIZE];
    if (syscall(SYS_write, file, zeros, sizeof zeros) != sizeof zeros)
        return -1;
    long end = syscall(SYS_lseek, file, 0L, SEEK_CUR);
    return end > 0 && end % RUN_SLOT_SIZE == 0 ? end - RUN_SLOT_SIZE : -1;
}

static void *map_slot(int file, size_t offset) {
    size_t page_size = (size_t)getpagesize(), within = offset % page_size;
    char *page = kernel_map(file, offset - within, page_size);
    if (!page)
        return NULL;
    kernel_hide_from_children(page, page_size);
    return page + within;
}

void *pool_take_slot(const struct arena_header *identity) {
    // Other processes may take the pool past any limit of ours.
    int file = kernel_allows_file_size(SIZE_MAX) ? open_pool(identity, O_RDWR | O_APPEND) : -1;
    if (file < 0)
        return NULL;
    long offset = append_slot(file);
    void *slot = offset < 0 ? NULL : map_slot(file, (size_t)offset);
    kernel_close(file);
    return slot;
}
