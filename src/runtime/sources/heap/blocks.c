#include "runtime/sources/heap/blocks.h"

#include "runtime/core/kernel.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SLOT_BITS = 14,
    SLOTS = 1 << SLOT_BITS
};

uint64_t blocks_filter[(1 << BLOCKS_FILTER_BITS) / 64];
static struct block *_Atomic slots; // probed linearly
static size_t count;
static _Atomic uint64_t moves; // odd while blocks change their slots

// The same for all blocks that share a bit of the filter.
static size_t home_of(uintptr_t address) {
    return blocks_hash(address) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);
}

static size_t after(size_t slot) {
    return (slot + 1) % SLOTS;
}

// The block's slot, or else the empty one where it belongs.
static struct block *search(uintptr_t address) {
    struct block *table = slots;
    for (size_t slot = home_of(address);; slot = after(slot)) {
        uintptr_t found = __atomic_load_n(&table[slot].address, __ATOMIC_ACQUIRE);
        if (!found || found == address)
            return &table[slot];
    }
}

struct block *blocks_find(uintptr_t address) {
    struct block *block = slots && address ? search(address) : NULL;
    return block && block->address == address ? block : NULL;
}

bool blocks_probably_hold(uintptr_t address) {
    uint64_t before = moves;
    bool found = blocks_find(address);
    atomic_thread_fence(memory_order_acquire);
    return found || (address && (before % 2 || moves != before));
}

bool blocks_prepare(void) {
    if (!slots)
        slots = kernel_allocate(SLOTS * sizeof *slots);
    return slots;
}

bool blocks_are_full(void) {
    return count >= BLOCKS_MOST;
}

// Makes the address's bit agree with the table.
static void update_filter(uintptr_t address) {
    size_t hash = blocks_hash(address), slot = home_of(address);
    while (slots[slot].address && blocks_hash(slots[slot].address) != hash)
        slot = after(slot);
    uint64_t *bits = &blocks_filter[hash / 64], bit = UINT64_C(1) << hash % 64;
    __atomic_store_n(bits, slots[slot].address ? *bits | bit : *bits & ~bit, __ATOMIC_RELAXED);
}

void blocks_add(const struct block *block) {
    *search(block->address) = *block;
    update_filter(block->address);
    count++;
}

void blocks_remove(struct block *block) {
    uintptr_t address = block->address;
    count--;
    moves++;
    atomic_thread_fence(memory_order_release); // who sees a block move sees the odd count
    size_t gap = (size_t)(block - slots);
    for (size_t slot = after(gap); slots[slot].address; slot = after(slot)) {
        if ((slot - home_of(slots[slot].address)) % SLOTS >= (slot - gap) % SLOTS) {
            slots[gap] = slots[slot];
            gap = slot;
        }
    }
    slots[gap].address = 0;
    moves++;
    update_filter(address);
}

void blocks_thin(void (*reweigh)(const struct block *block, uint64_t weight)) {
    uint64_t total = 0;
    for (size_t slot = 0; slot < SLOTS; slot++)
        total += slots[slot].address ? slots[slot].pick.weight : 0;
    uint64_t least = 2 * (total / count + 1), gathered = picker_random() % least;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        struct block *block = &slots[slot];
        // A removal may bring another block into the slot.
        while (block->address && block->pick.weight < least) {
            gathered += block->pick.weight;
            if (gathered < least) {
                reweigh(block, 0);
                blocks_remove(block);
            } else {
                gathered -= least;
                reweigh(block, least);
                block->pick.weight = least;
                block->pick.deferred = 0;
            }
        }
    }
}

void blocks_clear(void) {
    if (!slots)
        return;
    // Locked memory cannot be given back.
    if (syscall(SYS_madvise, slots, SLOTS * sizeof *slots, MADV_DONTNEED) != 0)
        memset(slots, 0, SLOTS * sizeof *slots);
    memset(blocks_filter, 0, sizeof blocks_filter);
    count = 0;
    moves = 0;
}
