#include "runtime/generated/index.h"

#include "runtime/core/kernel.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 256 << 10,
    LARGEST_CAPACITY = 512 << 20,
    PAGE_BITS = 12,
    PAGE_CHAINS = 16384,
    LARGE_CHAIN = PAGE_CHAINS, // for code of more pages than the next
    MOST_PAGES = 64,
};

struct link {
    index_ref code, next;
};

// It starts with the head of each chain.
static char *memory;
static size_t used, capacity;
static index_ref latest;

static bool grow(size_t needed) {
    size_t larger = capacity ? capacity : FIRST_CAPACITY;
    while (larger < needed)
        larger *= 2;
    char *fresh = larger <= LARGEST_CAPACITY ? kernel_allocate(larger) : NULL;
    if (!fresh)
        return false;
    if (memory) {
        memcpy(fresh, memory, used);
        kernel_unmap(memory, capacity);
    }
    memory = fresh;
    capacity = larger;
    return true;
}

index_ref index_allocate(size_t size) {
    size_t start = used ? used : (LARGE_CHAIN + 2) * sizeof(index_ref);
    size_t end = start + (size + 7) / 8 * 8;
    if (size > LARGEST_CAPACITY || (end > capacity && !grow(end)))
        return 0;
    used = end;
    return (index_ref)start;
}

void *index_at(index_ref ref) {
    return memory + ref;
}

static index_ref *head_of(size_t chain) {
    return (index_ref *)memory + chain;
}

void index_add(struct code code) {
    uintptr_t first = code.start >> PAGE_BITS, pages = ((code.end - 1) >> PAGE_BITS) - first + 1;
    size_t count = pages > MOST_PAGES ? 1 : pages;
    index_ref ref = index_allocate(sizeof code + count * sizeof(struct link));
    if (!ref)
        return;
    code.earlier = latest;
    *(struct code *)index_at(ref) = code;
    for (size_t i = 0; i < count; i++) {
        index_ref *head = head_of(pages > MOST_PAGES ? LARGE_CHAIN : (first + i) % PAGE_CHAINS);
        index_ref link = (index_ref)(ref + sizeof code + i * sizeof(struct link));
        *(struct link *)index_at(link) = (struct link){ref, *head};
        *head = link;
    }
    latest = ref;
}

index_ref index_latest(void) {
    return latest;
}

index_ref index_next(struct index_search *search) {
    while (latest && (search->link || search->chains_begun < 2)) {
        if (!search->link) {
            search->link =
                *head_of(search->chains_begun++ ? LARGE_CHAIN
                                                : (search->address >> PAGE_BITS) % PAGE_CHAINS);
            continue;
        }
        const struct link *link = index_at(search->link);
        const struct code *code = index_at(link->code);
        search->link = link->next;
        if (search->address - code->start < code->end - code->start && !code->is_gone)
            return link->code;
    }
    return 0;
}

void index_abandon(void) {
    memory = NULL;
    used = capacity = 0;
    latest = 0;
}
