#include "runtime/core/pool.h"

#include "layout/run.h"
#include "runtime/core/kernel.h"
#include "runtime/core/settings.h"
#include "runtime/core/string_builder.h"

#include <alloca.h>
#include <fcntl.h>
#include <sys/uio.h>

enum {
    STOCK_SLOTS = 16
};

struct view {
    char *start; // of the mapping; NULL when there is none
    char *slots;
    size_t size;
};

// Of each thread, so that a forked child never finds them half changed.
static _Thread_local struct view stock;
static _Thread_local size_t forks;

static int open_pool(const struct arena_header *identity, int flags) {
    // No larger than needed: a fresh page of stack is a page fault.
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

// Appending both claims the slots and reserves their room on the disk. Returns the offset, or -1.
static long append_slots(int file, size_t count) {
    // As a large array (see compact_data.specs) it would get a mapping of its own.
    static const char zeros[RUN_SLOT_SIZE] __attribute__((section(".rodata.zeros")));
    struct iovec slots[STOCK_SLOTS];
    for (size_t i = 0; i < count; i++)
        slots[i] = (struct iovec){(void *)zeros, sizeof zeros};
    long size = (long)(count * sizeof zeros);
    if (syscall(SYS_writev, file, slots, count) != size)
        return -1;
    long end = syscall(SYS_lseek, file, 0L, SEEK_CUR);
    return end > 0 && end % RUN_SLOT_SIZE == 0 ? end - size : -1;
}

static struct view map_slots(int file, size_t offset, size_t count) {
    size_t within = offset % (size_t)getpagesize(), size = within + count * RUN_SLOT_SIZE;
    char *start = kernel_map(file, offset - within, size);
    return start ? (struct view){start, start + within, size} : (struct view){0};
}

static struct view claim_slots(const struct arena_header *identity, size_t count) {
    // Other processes may take the pool past any limit of ours.
    int file = kernel_allows_file_size(SIZE_MAX) ? open_pool(identity, O_RDWR | O_APPEND) : -1;
    if (file < 0)
        return (struct view){0};
    long offset = append_slots(file, count);
    struct view view = offset < 0 ? (struct view){0} : map_slots(file, (size_t)offset, count);
    kernel_close(file);
    return view;
}

static void drop_stock(void) {
    if (stock.start)
        kernel_unmap(stock.start, stock.size);
    stock = (struct view){0};
}

// The turn is only a hint: a stock may be stale, or a signal handler may fork in the midst of a
// fork.
static struct view claim_from_stock(int32_t pid) {
    if (!stock.start)
        return stock;
    struct view view = stock;
    view.slots += forks % STOCK_SLOTS * RUN_SLOT_SIZE;
    int32_t *owner = &((struct arena_header *)view.slots)->pid, nobody = 0;
    if (!__atomic_compare_exchange_n(owner, &nobody, pid, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED)) {
        drop_stock();
        return stock;
    }
    stock = (struct view){0};
    return view;
}

void *pool_take_slot(const struct arena_header *identity) {
    struct view view = claim_from_stock(identity->pid);
    forks = 0;
    if (!view.start)
        view = claim_slots(identity, 1);
    if (view.start)
        kernel_hide_from_children(view.start, view.size);
    return view.slots;
}

bool pool_count_fork(void) {
    return ++forks % STOCK_SLOTS == 0;
}

void pool_restock(const struct arena_header *identity) {
    drop_stock();
    stock = claim_slots(identity, STOCK_SLOTS);
}
