// The format is in tools/perf/Documentation/jitdump-specification.txt of Linux.
#include "runtime/generated/announcement.h"

#include <string.h>

enum {
    MAGIC = 0x4a695444,
    SHORTEST_HEADER = 40,
    CODE_LOAD = 0,
    CODE_MOVE = 1,
    CODE_DEBUG_INFO = 2,
    CODE_UNWINDING_INFO = 4,
};

struct prefix {
    uint32_t kind, size;
    uint64_t time;
};

// Copies the start of `rest`, and moves past it.
static bool take_fields(struct span *rest, void *fields, size_t size) {
    if (rest->size < size)
        return false;
    memcpy(fields, rest->bytes, size);
    *rest = (struct span){rest->bytes + size, rest->size - size};
    return true;
}

// These two come before the load that they belong to.
static void read_lines(struct span body, struct announcement *code) {
    struct {
        uint64_t start, count;
    } fields;
    if (take_fields(&body, &fields, sizeof fields)) {
        code->start = fields.start;
        code->lines = body;
    }
}

static void read_unwinding(struct span body, struct announcement *code) {
    struct {
        uint64_t size, index_size, mapped_size;
    } fields;
    if (take_fields(&body, &fields, sizeof fields) && fields.size <= body.size &&
        fields.index_size <= fields.size)
        code->unwind = (struct span){body.bytes, fields.size - fields.index_size};
}

static void read_load(struct span body, struct announcement *code) {
    struct {
        uint64_t thread, mapped_at, start, size, index;
    } fields;
    if (!take_fields(&body, &fields, sizeof fields))
        return;
    if (fields.start != code->start)
        code->lines.size = 0;
    code->start = fields.start;
    code->size = fields.size;
    code->name = (struct span){body.bytes, strnlen((const char *)body.bytes, body.size)};
}

static void read_move(struct span body, struct announcement *code) {
    struct {
        uint64_t thread, mapped_at, old_start, start, size;
    } fields;
    if (take_fields(&body, &fields, sizeof fields))
        *code = (struct announcement){
            .start = fields.start, .size = fields.size, .moved_from = fields.old_start};
}

// 0 unless there is a whole header.
static size_t header_size(struct span bytes) {
    struct {
        uint32_t magic, version, size;
    } header;
    size_t present = bytes.size;
    return take_fields(&bytes, &header, sizeof header) && header.magic == MAGIC &&
                   header.size >= SHORTEST_HEADER && header.size <= present
               ? header.size
               : 0;
}

size_t jitdump_parse(struct span bytes, bool at_start, announcement_taker *take) {
    size_t done = at_start ? header_size(bytes) : 0;
    if (at_start && !done)
        return 0;
    struct announcement code = {0};
    for (size_t at = done;;) {
        struct span body = {bytes.bytes + at, bytes.size - at};
        struct prefix prefix;
        if (!take_fields(&body, &prefix, sizeof prefix) || prefix.size < sizeof prefix ||
            prefix.size > bytes.size - at)
            return done;
        body.size = prefix.size - sizeof prefix;
        at += prefix.size;
        if (prefix.kind == CODE_DEBUG_INFO)
            read_lines(body, &code);
        else if (prefix.kind == CODE_UNWINDING_INFO)
            read_unwinding(body, &code);
        else if (prefix.kind == CODE_LOAD)
            read_load(body, &code);
        else if (prefix.kind == CODE_MOVE)
            read_move(body, &code);
        if (prefix.kind != CODE_LOAD && prefix.kind != CODE_MOVE)
            continue;
        if (announcement_is_sound(&code))
            take(&code);
        code = (struct announcement){0};
        done = at;
    }
}
