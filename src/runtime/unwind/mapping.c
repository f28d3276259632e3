#include "runtime/unwind/mapping.h"

#include <link.h>

#include "runtime/unwind/hash.h"
#include "runtime/unwind/reader.h"

enum {
    MOST_SEGMENTS = 256,
    MOST_NOTE_BYTES = 4096,
    LONGEST_NAME = 4096,
    GNU_NOTE_NAME = 'G' | 'N' << 8 | 'U' << 16,
    GO_NOTE_NAME = 'G' | 'o' << 8,
    BEACON_NOTE_NAME = 'N' | 'P' << 8 | 'W' << 16,
    INDEX_BYTES_HASHED = 256,
    HEAD_BYTES_HASHED = 2048,
};

static bool read_segment(struct reader *reader, uintptr_t table, size_t i, ElfW(Phdr) * segment) {
    for (size_t byte = 0; byte < sizeof *segment; byte++)
        if (!reader_byte(reader, table + i * sizeof *segment + byte, (uint8_t *)segment + byte))
            return false;
    return true;
}

static void widen(struct address_range *range, struct address_range part) {
    if (range->end == 0 || part.start < range->start)
        range->start = part.start;
    if (part.end > range->end)
        range->end = part.end;
}

static struct address_range range_of(const ElfW(Phdr) * segment, uintptr_t bias) {
    uintptr_t start = bias + segment->p_vaddr;
    return (struct address_range){start, start + segment->p_memsz};
}

static void read_notes(struct reader *reader, const ElfW(Phdr) * segment, struct mapping *object) {
    uintptr_t alignment = segment->p_align == 8 ? 8 : 4;
    size_t size = segment->p_memsz < MOST_NOTE_BYTES ? segment->p_memsz : MOST_NOTE_BYTES;
    struct cursor notes = cursor_at(reader, object->bias + segment->p_vaddr, size);
    while (cursor_has_more(&notes)) {
        uint64_t name_size = cursor_unsigned(&notes, 4), content_size = cursor_unsigned(&notes, 4);
        uint64_t type = cursor_unsigned(&notes, 4);
        struct cursor name = cursor_take(&notes, name_size);
        cursor_skip(&notes, -notes.at % alignment);
        struct cursor content = cursor_take(&notes, content_size);
        uint64_t owner = cursor_unsigned(&name, 4);
        object->has_go |= owner == GO_NOTE_NAME;
        if (owner == BEACON_NOTE_NAME) {
            object->beacon = content.at;
            object->beacon += (uintptr_t)cursor_signed(&content, 4);
        }
        if (!content.failed && type == NT_GNU_BUILD_ID &&
            content_size <= MAPPING_LONGEST_BUILD_ID && owner == GNU_NOTE_NAME) {
            object->build_id = content.at;
            object->build_id_size = content_size;
        }
        cursor_skip(&notes, -notes.at % alignment);
    }
}

// True if the segments place the dynamic section where the loader says it is.
static bool read_segments(uintptr_t table, size_t count, uintptr_t dynamic,
                          struct mapping *object) {
    struct reader reader;
    reader_init(&reader, 0, 0);
    ElfW(Phdr) segment;
    bool matches = false;
    for (size_t i = 0; i < count && read_segment(&reader, table, i, &segment); i++) {
        struct address_range range = range_of(&segment, object->bias);
        if (segment.p_type == PT_LOAD)
            widen(&object->extent, range);
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
            widen(&object->code, range);
        if (segment.p_type == PT_LOAD && segment.p_offset == 0 && segment.p_flags & PF_R &&
            !(segment.p_flags & PF_W))
            object->head = range;
        if (segment.p_type == PT_GNU_EH_FRAME)
            object->index = range.start;
        if (segment.p_type == PT_NOTE)
            read_notes(&reader, &segment, object);
        if (segment.p_type == PT_DYNAMIC)
            matches = range.start == dynamic;
    }
    for (size_t i = 0; i < count && read_segment(&reader, table, i, &segment); i++) {
        struct address_range range = range_of(&segment, object->bias);
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_R &&
            range_holds(range, object->index))
            object->tables = range;
    }
    return matches;
}

static bool hash_start(struct address_range range, size_t most, uint64_t *hash) {
    uint8_t bytes[HEAD_BYTES_HASHED];
    size_t size = range.end - range.start < most ? range.end - range.start : most;
    if (!copy_checked(bytes, range.start, size))
        return false;
    *hash = mix_bytes(*hash, bytes, size);
    return true;
}

// Without a build id, the index tells where functions lie, and the head what a small library calls
// them.
static bool hash_content(const struct mapping *object, uint64_t *hash) {
    *hash = object->extent.end - object->extent.start;
    if (object->build_id_size) {
        struct address_range id = {object->build_id, object->build_id + object->build_id_size};
        return hash_start(id, MAPPING_LONGEST_BUILD_ID, hash);
    }
    struct address_range index = {object->index, object->tables.end};
    return hash_start(object->tables.end ? index : object->code, INDEX_BYTES_HASHED, hash) &&
           hash_start(object->head, HEAD_BYTES_HASHED, hash);
}

// Hashes the loader's name for the object, and stores it too unless `name` is NULL.
static bool read_name(const struct mapping *object, char *name, size_t capacity, uint64_t *hash) {
    struct link_map link;
    if (!copy_checked(&link, object->link, sizeof link) || link.l_addr != object->bias)
        return false;
    struct reader reader;
    reader_init(&reader, 0, 0);
    *hash = 0;
    uint8_t byte;
    for (size_t i = 0; i < capacity && reader_byte(&reader, (uintptr_t)link.l_name + i, &byte);
         i++) {
        if (name)
            name[i] = (char)byte;
        if (byte == '\0')
            return true;
        *hash = mix_word(*hash, byte);
    }
    return false;
}

static bool is_native_elf(const ElfW(Ehdr) * elf) {
    return elf->e_ident[EI_MAG0] == ELFMAG0 && elf->e_ident[EI_MAG1] == ELFMAG1 &&
           elf->e_ident[EI_MAG2] == ELFMAG2 && elf->e_ident[EI_MAG3] == ELFMAG3 &&
           elf->e_phentsize == sizeof(ElfW(Phdr)) && elf->e_phnum <= MOST_SEGMENTS;
}

bool mapping_describe(uintptr_t link, uintptr_t header, struct mapping *object) {
    struct link_map map;
    ElfW(Ehdr) elf;
    if (!copy_checked(&elf, header, sizeof elf) || !is_native_elf(&elf) ||
        !copy_checked(&map, link, sizeof map))
        return false;
    *object = (struct mapping){.link = link, .bias = map.l_addr, .entry = map.l_addr + elf.e_entry};
    return read_segments(header + elf.e_phoff, elf.e_phnum, (uintptr_t)map.l_ld, object) &&
           hash_content(object, &object->content_hash) &&
           read_name(object, NULL, LONGEST_NAME, &object->name_hash);
}

bool mapping_describe_at(uintptr_t header, struct mapping *object) {
    ElfW(Ehdr) elf;
    ElfW(Phdr) first = {0};
    if (!copy_checked(&elf, header, sizeof elf) || !is_native_elf(&elf))
        return false;
    uintptr_t table = header + elf.e_phoff;
    for (size_t i = 0; first.p_type != PT_LOAD; i++)
        if (i == elf.e_phnum || !copy_checked(&first, table + i * sizeof first, sizeof first))
            return false;
    uintptr_t bias = header - (first.p_vaddr - first.p_offset);
    *object = (struct mapping){.bias = bias, .entry = bias + elf.e_entry};
    read_segments(table, elf.e_phnum, 0, object);
    return hash_content(object, &object->content_hash);
}

bool mapping_has_same_content(const struct mapping *object) {
    uint64_t hash;
    return hash_content(object, &hash) && hash == object->content_hash;
}

bool mapping_has_same_name(const struct mapping *object) {
    uint64_t hash;
    return read_name(object, NULL, LONGEST_NAME, &hash) && hash == object->name_hash;
}

bool mapping_name(const struct mapping *object, char *name, size_t capacity) {
    uint64_t hash;
    return read_name(object, name, capacity, &hash) && hash == object->name_hash;
}
