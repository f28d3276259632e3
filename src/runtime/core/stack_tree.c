#include "runtime/core/stack_tree.h"

#include "runtime/core/arena.h"
#include "runtime/core/kernel.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 4096
};

union entry {
    struct arena_record record;
    struct arena_node node;
    struct arena_tally tally;
};

// A private index of nodes and tallies: open addressing, at most half full.
static arena_ref *slots;
static size_t capacity, count;

// An entry's first bytes, its kind included, identify it.
static size_t key_size(const union entry *entry) {
    return entry->record.kind == ARENA_NODE ? sizeof entry->node
                                            : offsetof(struct arena_tally, samples);
}

static size_t hash(const union entry *entry) {
    uint64_t state = 0;
    for (size_t offset = 0; offset < key_size(entry); offset += sizeof state) {
        uint64_t word;
        memcpy(&word, (const char *)entry + offset, sizeof word);
        state = (state ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        state ^= state >> 32;
    }
    return state;
}

static bool matches(const union entry *known, const union entry *key) {
    return known->record.kind == key->record.kind && memcmp(known, key, key_size(key)) == 0;
}

// The slot that holds this key, or the empty one where it belongs.
static arena_ref *slot_of(const union entry *key) {
    size_t slot = hash(key) & (capacity - 1);
    while (slots[slot] && !matches(arena_at(slots[slot]), key))
        slot = (slot + 1) & (capacity - 1);
    return &slots[slot];
}

static bool grow_index(void) {
    arena_ref *old_slots = slots;
    size_t old_capacity = capacity, new_capacity = capacity ? 2 * capacity : FIRST_CAPACITY;
    arena_ref *new_slots = arena_allocate_private(new_capacity * sizeof *slots);
    if (!new_slots)
        return false;
    kernel_hide_from_children(new_slots, new_capacity * sizeof *slots);
    slots = new_slots;
    capacity = new_capacity;
    for (size_t i = 0; i < old_capacity; i++)
        if (old_slots[i])
            *slot_of(arena_at(old_slots[i])) = old_slots[i];
    if (old_slots)
        kernel_unmap(old_slots, old_capacity * sizeof *slots);
    return true;
}

static arena_ref intern(union entry *key, enum arena_kind kind, size_t size) {
    key->record = (struct arena_record){.kind = kind, .words = (uint16_t)(size / ARENA_ALIGNMENT)};
    arena_ref known = capacity ? *slot_of(key) : 0;
    if (known || (2 * count >= capacity && !grow_index()))
        return known;
    struct arena_record *record = arena_reserve(kind, size);
    if (!record)
        return 0;
    memcpy(record, key, size);
    count++;
    return *slot_of(key) = arena_publish(record);
}

// Makes `path` the path of this stack. False when there is no room.
static bool follow(const struct unwind_stack *stack, struct stack_path *path) {
    const unwind_frame *end = stack->frames + stack->depth;
    size_t shared = 0;
    while (shared < path->depth && shared < stack->depth &&
           path->steps[shared].frame == *(end - 1 - shared))
        shared++;
    for (path->depth = shared; path->depth < stack->depth; path->depth++) {
        union entry key = {.node = {.parent = path->depth ? path->steps[path->depth - 1].node : 0,
                                    .frame = *(end - 1 - path->depth)}};
        arena_ref node = intern(&key, ARENA_NODE, sizeof key.node);
        if (!node)
            return false;
        path->steps[path->depth].frame = key.node.frame;
        path->steps[path->depth].node = node;
    }
    return true;
}

struct arena_tally *stack_tree_tally(const struct unwind_stack *stack, arena_ref thread,
                                     arena_ref timer_path, struct stack_path *previous) {
    static const enum arena_walk walks[] = {[UNWIND_WHOLE] = ARENA_WALK_WHOLE,
                                            [UNWIND_BROKEN] = ARENA_WALK_BROKEN,
                                            [UNWIND_TRUNCATED] = ARENA_WALK_TRUNCATED};
    if (!follow(stack, previous))
        return NULL;
    union entry key = {.tally = {.leaf = stack->depth ? previous->steps[stack->depth - 1].node : 0,
                                 .thread = thread,
                                 .timer_path = timer_path,
                                 .walk = walks[stack->end],
                                 .recovered = stack->recovered}};
    arena_ref tally = intern(&key, ARENA_TALLY, sizeof key.tally);
    return tally ? arena_at(tally) : NULL;
}

void stack_tree_after_fork(void) {
    slots = NULL;
    capacity = count = 0;
}
