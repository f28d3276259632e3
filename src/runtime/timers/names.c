#include "runtime/timers/names.h"

#include "layout/timers.h"
#include "runtime/core/arena.h"
#include "runtime/timers/setup.h"

#include <string.h>

enum {
    MAX_NAMES = 2 * ARENA_MAX_TIMERS,
    FIRST_CAPACITY = 256,
    STORAGE_CHUNK = 64 << 10,
    MAX_STORAGE = 64 << 20,
};

// Readers take no lock, so an index that was outgrown is left where it is.
struct index {
    uint32_t capacity, count;
    struct timer_name *slots[]; // `capacity` by hash, at most half full; then as many by id
};

uint32_t arena_generation = 1;
static struct index *names;

static uint32_t hash_text(const char *text, size_t size) {
    uint64_t state = size, word = 0;
    for (size_t at = 0; at + sizeof word < size; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        state = (state ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        state ^= state >> 32;
    }
    if (size >= sizeof word)
        memcpy(&word, text + size - sizeof word, sizeof word);
    for (size_t at = 0; size < sizeof word && at < size; at++)
        word = word << 8 | (uint8_t)text[at];
    return (uint32_t)((state ^ word) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static struct timer_name *find(const char *text, uint32_t hash) {
    struct index *index = __atomic_load_n(&names, __ATOMIC_ACQUIRE);
    for (uint32_t slot = hash; index; slot++) {
        struct timer_name *name =
            __atomic_load_n(&index->slots[slot & (index->capacity - 1)], __ATOMIC_ACQUIRE);
        if (!name || (name->hash == hash && !strcmp(name->text, text)))
            return name;
    }
    return NULL;
}

struct timer_name *timer_name_of(uint32_t id) {
    struct index *index = __atomic_load_n(&names, __ATOMIC_ACQUIRE);
    return index && id < index->capacity
               ? __atomic_load_n(&index->slots[index->capacity + id], __ATOMIC_ACQUIRE)
               : NULL;
}

// Ordered so that a fork at any moment leaves the child a sound index.
static void insert(struct index *index, struct timer_name *name) {
    uint32_t slot = name->hash;
    while (index->slots[slot & (index->capacity - 1)])
        slot++;
    LIVE_SET(index->count, name->id);
    LIVE_SET(index->slots[index->capacity + name->id], name);
    LIVE_SET(index->slots[slot & (index->capacity - 1)], name);
}

static bool make_room(void) {
    if (names && 2 * names->count < names->capacity)
        return true;
    uint32_t capacity = names ? 2 * names->capacity : FIRST_CAPACITY;
    struct index *index =
        capacity > 2 * MAX_NAMES
            ? NULL
            : arena_allocate_private(sizeof *index + 2 * sizeof(void *) * capacity);
    if (!index)
        return false;
    index->capacity = capacity;
    for (uint32_t id = 1; names && id <= names->count; id++)
        if (timer_name_of(id))
            insert(index, timer_name_of(id));
    LIVE_SET(names, index);
    return true;
}

static void *allocate_storage(size_t size) {
    static size_t total;
    size_t page = (size_t)getpagesize(), pages = (size + page - 1) / page * page;
    void *memory = pages <= MAX_STORAGE - total ? arena_allocate_private(pages) : NULL;
    total += memory ? pages : 0;
    return memory;
}

static void *take_storage(size_t size) {
    static struct chunk { size_t used; } * chunk;
    size = (size + 7) & ~(size_t)7;
    if (size > STORAGE_CHUNK / 4)
        return allocate_storage(size);
    if (!chunk || sizeof *chunk + chunk->used + size > STORAGE_CHUNK)
        chunk = allocate_storage(STORAGE_CHUNK);
    if (!chunk)
        return NULL;
    chunk->used += size;
    return (char *)(chunk + 1) + chunk->used - size;
}

static struct timer_name *add(const char *text, size_t size, uint32_t hash) {
    struct timer_name *name = make_room() ? take_storage(sizeof *name + size + 1) : NULL;
    if (!name)
        return NULL;
    name->id = names->count + 1;
    name->hash = hash;
    memcpy(name->text, text, size);
    insert(names, name);
    return name;
}

uint32_t timer_name_find(const char *text) {
    const struct timer_name *name = find(text, hash_text(text, strlen(text)));
    return name ? name->id : 0;
}

uint32_t timer_name_intern(const char *text) {
    size_t size = strlen(text);
    uint32_t hash = hash_text(text, size);
    struct timer_name *name = find(text, hash);
    if (name)
        return name->id;
    struct timer_setup setup = timer_setup_begin();
    name = find(text, hash) ?: add(text, size, hash);
    timer_setup_end(setup);
    return name ? name->id : NAME_OVERFLOW;
}

arena_ref timer_name_record(struct timer_name *name) {
    if (!name || name->generation == arena_generation)
        return name ? name->record : 0;
    arena_ref last = 0;
    for (const char *rest = name->text; *rest;) {
        size_t size = strnlen(rest, ARENA_NAME_PIECE);
        struct arena_name *piece = arena_reserve(ARENA_NAME, sizeof *piece + size + 1);
        if (!piece)
            return 0;
        piece->start = last;
        memcpy(piece->text, rest, size);
        last = arena_publish(&piece->record);
        rest += size;
    }
    name->generation = arena_generation;
    return name->record = last;
}
