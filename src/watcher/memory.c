#include "watcher/memory.h"

#include <string.h>
#include <sys/uio.h>

enum {
    PAGE = 4096, // no machine has smaller ones
    KEPT_PAGES = 64,
    MOST_HELD = 48,
    STACK_PAGES = 32,
};

static pid_t subject;

static struct {
    uintptr_t addresses[KEPT_PAGES];
    size_t held; // the first so many are not replaced
    size_t turn;
    uint8_t bytes[KEPT_PAGES][PAGE];
} pages;

static struct {
    uintptr_t start;
    size_t size;
    uint8_t bytes[STACK_PAGES * PAGE];
} stack;

void memory_begin(pid_t tid) {
    subject = tid;
    memset(pages.addresses, 0, sizeof pages.addresses);
    pages.held = pages.turn = stack.size = 0;
}

// Stops at the first page that cannot be read.
static size_t fetch(void *to, uintptr_t from, size_t size) {
    struct iovec local = {to, size}, remote = {(void *)from, size}; // NOLINT(*-no-int-to-ptr)
    ssize_t copied = process_vm_readv(subject, &local, 1, &remote, 1, 0);
    return copied < 0 ? 0 : (size_t)copied;
}

void memory_keep_stack(uintptr_t sp, size_t size) {
    stack.start = sp - sp % PAGE;
    size_t count = (sp % PAGE + size + PAGE - 1) / PAGE;
    stack.size =
        fetch(stack.bytes, stack.start, (count < STACK_PAGES ? count : STACK_PAGES) * PAGE);
}

bool memory_was_kept(uintptr_t end) {
    return end - stack.start <= stack.size;
}

bool memory_hold(void) {
    if (pages.turn > MOST_HELD)
        return false;
    pages.held = pages.turn;
    pages.turn = 0;
    return true;
}

static const uint8_t *page_at(uintptr_t address) {
    if (!address)
        return NULL;
    if (address - stack.start < stack.size)
        return stack.bytes + (address - stack.start);
    for (size_t i = 0; i < KEPT_PAGES; i++)
        if (pages.addresses[i] == address)
            return pages.bytes[i];
    size_t place = pages.held + pages.turn++ % (KEPT_PAGES - pages.held);
    pages.addresses[place] = fetch(pages.bytes[place], address, PAGE) == PAGE ? address : 0;
    return pages.addresses[place] ? pages.bytes[place] : NULL;
}

bool copy_checked(void *to, uintptr_t from, size_t size) {
    for (size_t done = 0; done < size;) {
        size_t offset = (from + done) % PAGE;
        size_t part = PAGE - offset < size - done ? PAGE - offset : size - done;
        const uint8_t *page = page_at(from + done - offset);
        if (!page)
            return false;
        memcpy((uint8_t *)to + done, page + offset, part);
        done += part;
    }
    return true;
}

bool memory_read_text(uintptr_t address, char *text, size_t capacity) {
    for (size_t i = 0; i < capacity && copy_checked(text + i, address + i, 1); i++)
        if (!text[i])
            return true;
    return false;
}
