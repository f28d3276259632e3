#include "rundir/tables/generated_code.h"

#include "base/buffer.h"
#include "base/cursor.h"
#include "symbols/generated.h"

#include <string.h>

enum {
    // LLVM and V8 add this to each line's address, to make up for a fault of `perf inject`.
    LINE_ADDRESS_SHIFT = 0x40
};

struct generated_content {
    struct binary *object; // or NULL, and then the rest
    struct buffer bytes;
};

static struct generated_content *content_of(struct generated_code *code,
                                            const struct arena_generated *record) {
    uint32_t id = id_map_intern(&code->content_at, id_pair(record->origin, record->content),
                                (uint32_t)code->contents.count);
    if (id < code->contents.count)
        return &code->contents.items[id];
    struct generated_content content = {0};
    const struct arena_generated_piece *piece;
    for (arena_ref ref = record->content; ref; ref = piece->next) {
        piece = (const void *)(code->file->bytes + ref);
        buffer_add(&content.bytes, piece->bytes, piece->size);
    }
    size_t size = content.bytes.size;
    if (record->origin == GENERATED_OBJECT)
        content.object = generated_object_open(code->profile, buffer_take(&content.bytes), size);
    VECTOR_PUSH(code->contents, content);
    return &code->contents.items[id];
}

// Each entry is an address, a line, a discriminator and a file, where "\xff" repeats the last.
static void find_line(struct profile *profile, struct cursor entries, uint64_t start,
                      uint64_t offset, struct frame *frame) {
    struct cursor first = entries;
    offset += cursor_u64(&first) - start >= LINE_ADDRESS_SHIFT ? LINE_ADDRESS_SHIFT : 0;
    const char *file = "", *found = "";
    for (uint64_t best = 0; cursor_left(&entries);) {
        uint64_t at = cursor_u64(&entries) - start;
        uint32_t line = cursor_u32(&entries);
        cursor_u32(&entries);
        const char *name = cursor_text(&entries);
        file = strcmp(name, "\xff") ? name : file;
        if (!entries.problem && best <= at && at <= offset) {
            best = at;
            found = file;
            frame->line = line;
        }
    }
    frame->file = profile_text(profile, found);
}

static struct frame_chain resolve(struct generated_code *code, const struct arena_generated *record,
                                  uint64_t offset) {
    const struct generated_content *content = content_of(code, record);
    if (content->object)
        return symbolizer_resolve(code->symbolizer, content->object, record->start + offset);
    struct cursor bytes = cursor_over(content->bytes.data, content->bytes.size);
    const char *name = cursor_text(&bytes);
    if (!*name)
        return symbolizer_resolve(code->symbolizer, NULL, 0);
    struct frame frame = {.function = generated_function(code->profile, name)};
    if (cursor_left(&bytes))
        find_line(code->profile, bytes, record->start, offset, &frame);
    code->lone_frame = profile_frame(code->profile, frame);
    return (struct frame_chain){&code->lone_frame, 1};
}

static uint32_t function_there(struct generated_code *code, const struct arena_generated *record,
                               uint64_t address) {
    uint32_t frame = resolve(code, record, address - record->start).frames[0];
    return code->profile->frames.items[frame].function;
}

// The code at an address that was recorded bare. NULL unless all that was ever there agrees.
static const struct arena_generated *code_at(struct generated_code *code, uint64_t address) {
    const struct arena_file *file = code->file;
    if (!code->ranges.all.count) {
        for (size_t i = 0; i < file->generated.count; i++)
            ranges_add(&code->ranges, file->generated.items[i]->start,
                       file->generated.items[i]->start + file->generated.items[i]->size, i);
        ranges_sort(&code->ranges);
    }
    const struct arena_generated *by_origin[GENERATED_ORIGINS] = {0};
    for (const struct range *range = ranges_find(&code->ranges, address); range;
         range = ranges_next(&code->ranges, range, address)) {
        const struct arena_generated *record = file->generated.items[range->value];
        const struct arena_generated *rival = by_origin[record->origin];
        if (rival && function_there(code, rival, address) != function_there(code, record, address))
            return NULL;
        by_origin[record->origin] = record;
    }
    return by_origin[GENERATED_OBJECT] ?: by_origin[GENERATED_JITDUMP] ?: by_origin[GENERATED_PERF_MAP];
}

// NULL if it is unknown.
static const struct arena_generated *record_of(struct generated_code *code, uint64_t frame,
                                               uint64_t *offset) {
    if (arena_frame_module(frame) == GENERATED_MODULE) {
        *offset = generated_frame_offset(frame);
        return (const void *)(code->file->bytes + generated_frame_code(frame));
    }
    const struct arena_generated *record =
        code->file->generated.count ? code_at(code, frame) : NULL;
    *offset = record ? frame - record->start : 0;
    return record;
}

struct frame_chain generated_code_resolve(struct generated_code *code, uint64_t frame) {
    uint64_t offset;
    const struct arena_generated *record = record_of(code, frame, &offset);
    return record ? resolve(code, record, offset) : symbolizer_resolve(code->symbolizer, NULL, 0);
}

bool generated_code_is_wrapper(struct generated_code *code, uint64_t frame) {
    uint64_t offset;
    const struct arena_generated *record = record_of(code, frame, &offset);
    return record && generated_is_wrapper(content_of(code, record)->object, record->start + offset);
}

void generated_code_free(struct generated_code *code) {
    for (size_t i = 0; i < code->contents.count; i++) {
        if (code->contents.items[i].object)
            generated_object_free(code->contents.items[i].object);
        buffer_free(&code->contents.items[i].bytes);
    }
    VECTOR_FREE(code->contents);
    id_map_free(&code->content_at);
    ranges_free(&code->ranges);
}
