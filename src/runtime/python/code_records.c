#include "runtime/python/code_records.h"

#include "runtime/core/arena.h"
#include "runtime/core/lock.h"

#include <string.h>

enum {
    SETS = 4096,
    WAYS = 4
};

// Records by their hash, the newest of a set first. One that is pushed out is just written again.
// Changed under the lock, and read without it.
static arena_ref known[SETS][WAYS];
static _Atomic bool has_interpreter;

bool python_record_interpreter(const struct python_interpreter *python) {
    if (has_interpreter)
        return true;
    lock_acquire();
    struct arena_python *record =
        has_interpreter ? NULL : arena_reserve(ARENA_PYTHON, sizeof *record);
    if (record) {
        struct arena_record head = record->record;
        *record = python->facts;
        record->record = head;
        arena_publish(&record->record);
        has_interpreter = true;
    }
    lock_release();
    return has_interpreter;
}

static arena_ref find(uint64_t hash) {
    for (size_t way = 0; way < WAYS; way++) {
        arena_ref ref = __atomic_load_n(&known[hash % SETS][way], __ATOMIC_ACQUIRE);
        if (ref && ((const struct arena_python_code *)arena_at(ref))->hash == hash)
            return ref;
    }
    return 0;
}

static bool add_lines(struct python_reader *reader, const struct python_code *code,
                      arena_ref *first) {
    for (size_t end = code->lines_size; end > 0;) {
        size_t size = end < PYTHON_LINES_PIECE ? end : PYTHON_LINES_PIECE;
        struct arena_python_lines *piece = arena_reserve(ARENA_PYTHON_LINES, sizeof *piece + size);
        if (!piece)
            return false;
        end -= size;
        piece->next = *first;
        piece->size = (uint32_t)size;
        bool copied = python_read(reader, piece->bytes, code->lines + end, size);
        *first = arena_publish(&piece->record);
        if (!copied)
            return false;
    }
    return true;
}

static arena_ref add(struct python_reader *reader, const struct python_code *code) {
    struct arena_python_code fields = {.lines = 0};
    char text[PYTHON_TEXT_SIZE];
    size_t size = python_describe_code(reader, code, &fields, text);
    struct arena_python_code *record = size && add_lines(reader, code, &fields.lines)
                                           ? arena_reserve(ARENA_PYTHON_CODE, sizeof *record + size)
                                           : NULL;
    if (!record)
        return 0;
    fields.record = record->record;
    *record = fields;
    memcpy(record->text, text, size);
    arena_ref ref = arena_publish(&record->record), *set = known[code->hash % SETS];
    for (size_t way = WAYS - 1; way > 0; way--)
        LIVE_SET(set[way], set[way - 1]);
    LIVE_SET(set[0], ref);
    return ref;
}

arena_ref python_code_record(struct python_reader *reader, const struct python_code *code) {
    arena_ref ref = find(code->hash);
    if (ref)
        return ref;
    lock_acquire();
    ref = find(code->hash) ?: add(reader, code);
    lock_release();
    return ref;
}

void python_records_forget(void) {
    if (has_interpreter)
        memset(known, 0, sizeof known);
    has_interpreter = false;
}
