#include "runtime/core/stack_tree.h"

#include "runtime/core/arena.h"
#include "runtime/core/lock.h"

#include <string.h>
#include <sys/mman.h>

enum {
    FIRST_CAPACITY = 4096,
    MAX_INDEXES = 15,
    MAX_FILES = 4096 // later ones go without a name
};

// A node, or the start of another record.
union entry {
    struct arena_record record;
    struct arena_node node;
    struct arena_tally tally;
    struct arena_share share;
    struct arena_file_name file;
};

// A private index of nodes and tallies: open addressing, at most half full. Each is twice as large
// as the one before, and the last is in use. They change under the lock, and are read without it.
static arena_ref *indexes[MAX_INDEXES];
static _Atomic unsigned index_count;
static size_t entry_count, file_count;

static size_t capacity_of(unsigned index) {
    return (size_t)FIRST_CAPACITY << index;
}

// An entry's first bytes, its kind included, identify it.
static size_t key_size(const union entry *entry) {
    switch (entry->record.kind) {
    case ARENA_NODE:
        return sizeof entry->node;
    case ARENA_SHARE:
        return offsetof(struct arena_share, ns);
    case ARENA_FILE:
        return sizeof entry->file;
    default:
        return offsetof(struct arena_tally, samples);
    }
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

// The entry with this key, or 0 and the empty slot where it belongs.
static arena_ref search(unsigned index, const union entry *key, arena_ref **slot) {
    for (size_t at = hash(key);; at++) {
        *slot = &indexes[index][at & (capacity_of(index) - 1)];
        arena_ref known = __atomic_load_n(*slot, __ATOMIC_ACQUIRE);
        if (!known || matches(arena_at(known), key))
            return known;
    }
}

static arena_ref find(const union entry *key) {
    unsigned count = index_count;
    return count ? search(count - 1, key, &(arena_ref *){NULL}) : 0;
}

static void enter(unsigned index, arena_ref ref) {
    arena_ref *slot;
    search(index, arena_at(ref), &slot);
    LIVE_SET(*slot, ref);
}

static bool grow_index(void) {
    unsigned next = index_count;
    size_t size = capacity_of(next) * sizeof(arena_ref);
    if (next == MAX_INDEXES || !(indexes[next] = arena_allocate_private(size)))
        return false;
    kernel_hide_from_children(indexes[next], size);
    for (size_t i = 0; next && i < capacity_of(next - 1); i++)
        if (indexes[next - 1][i])
            enter(next, indexes[next - 1][i]);
    index_count = next + 1;
    // A thread may still be searching the old one. It finds it empty, and asks again under the
    // lock.
    if (next)
        syscall(SYS_madvise, indexes[next - 1], size / 2, MADV_DONTNEED);
    return true;
}

// `path` is a file's, or NULL.
static arena_ref add(const union entry *key, size_t size, const char *path) {
    bool fits = (index_count && 2 * entry_count < capacity_of(index_count - 1)) || grow_index();
    struct arena_record *record = fits ? arena_reserve(key->record.kind, size) : NULL;
    if (!record)
        return 0;
    memcpy(record, key, key_size(key));
    if (path) {
        memcpy(((struct arena_file_name *)record)->path, path, strlen(path) + 1);
        file_count++;
    }
    arena_ref ref = arena_publish(record);
    enter(index_count - 1, ref);
    entry_count++;
    return ref;
}

static arena_ref intern(union entry *key, enum arena_kind kind, size_t size, const char *path) {
    key->record = (struct arena_record){.kind = kind, .words = (uint16_t)(size / ARENA_ALIGNMENT)};
    arena_ref ref = find(key);
    if (ref)
        return ref;
    lock_acquire();
    ref = find(key);
    if (!ref && (!path || file_count < MAX_FILES))
        ref = add(key, size, path);
    lock_release();
    return ref;
}

// A path's new nodes were appended together, so a child often follows its parent. Finding it there
// spares two cache misses.
static arena_ref intern_node(arena_ref parent, unwind_frame frame) {
    arena_ref next = parent + (arena_ref)sizeof(struct arena_node);
    if (parent && next < __atomic_load_n(&arena->used, __ATOMIC_ACQUIRE)) {
        const union entry *entry = arena_at(next);
        if (entry->record.kind == ARENA_NODE && entry->node.parent == parent &&
            entry->node.frame == frame)
            return next;
    }
    union entry key = {.node = {.parent = parent, .frame = frame}};
    return intern(&key, ARENA_NODE, sizeof key.node, NULL);
}

// Makes `path` the path of this stack. False when there is no room.
static bool follow(const struct unwind_stack *stack, struct stack_path *path) {
    const unwind_frame *end = stack->frames + stack->depth;
    size_t shared = 0;
    while (shared < path->depth && shared < stack->depth &&
           path->steps[shared].frame == *(end - 1 - shared))
        shared++;
    for (path->depth = shared; path->depth < stack->depth; path->depth++) {
        unwind_frame frame = *(end - 1 - path->depth);
        arena_ref node = intern_node(path->depth ? path->steps[path->depth - 1].node : 0, frame);
        if (!node)
            return false;
        path->steps[path->depth].frame = frame;
        path->steps[path->depth].node = node;
    }
    return true;
}

struct arena_tally *stack_tree_tally(const struct stack_place *place, uint16_t source,
                                     size_t metric_count) {
    static const enum arena_walk walks[] = {[UNWIND_WHOLE] = ARENA_WALK_WHOLE,
                                            [UNWIND_BROKEN] = ARENA_WALK_BROKEN,
                                            [UNWIND_TRUNCATED] = ARENA_WALK_TRUNCATED};
    const struct unwind_stack *stack = &place->stack;
    if (!place->thread || !follow(stack, place->previous))
        return NULL;
    arena_ref leaf = stack->depth ? place->previous->steps[stack->depth - 1].node : 0;
    union entry key = {.tally = {.leaf = leaf,
                                 .thread = place->thread,
                                 .timer_path = place->timer_path,
                                 .walk = (uint16_t)walks[stack->end],
                                 .source = source,
                                 .recovered = stack->recovered}};
    arena_ref tally = intern(&key, ARENA_TALLY, arena_tally_size(metric_count), NULL);
    place->previous->tally = tally;
    return tally ? arena_at(tally) : NULL;
}

struct arena_share *stack_tree_share(struct arena_share key) {
    arena_ref share = intern(&(union entry){.share = key}, ARENA_SHARE, sizeof key, NULL);
    return share ? arena_at(share) : NULL;
}

arena_ref stack_tree_file(const char *path) {
    union entry key = {.file = {.hash = UINT64_C(0xcbf29ce484222325)}};
    for (const char *at = path; *at; at++)
        key.file.hash = (key.file.hash ^ (uint8_t)*at) * UINT64_C(0x100000001b3);
    size_t words = strlen(path) / ARENA_ALIGNMENT + 1;
    return intern(&key, ARENA_FILE, sizeof key.file + words * ARENA_ALIGNMENT, path);
}

arena_ref stack_tree_leaf(const struct unwind_stack *stack, struct stack_path *previous) {
    return follow(stack, previous) ? previous->steps[stack->depth - 1].node : 0;
}

void stack_tree_free(void) {
    for (unsigned index = 0; index < index_count; index++)
        kernel_unmap(indexes[index], capacity_of(index) * sizeof(arena_ref));
    stack_tree_after_fork();
}

void stack_tree_after_fork(void) {
    index_count = 0;
    entry_count = file_count = 0;
}
