#include "runtime/python/objects.h"

#include "runtime/core/kernel.h"
#include "runtime/unwind/hash.h"
#include "runtime/unwind/reader.h"

#include <string.h>

enum {
    WORD = sizeof(uintptr_t),
    NAME_SIZE = 512,
    MOST_HASHED = 4096, // bytes of one text or table
    KIND_MASK = 7,
    COMPACT = 8,
    ASCII = 16,
};

static bool is_readable(struct python_reader *reader, uintptr_t from, size_t size) {
    if (from < PYTHON_PAGE || from + size < from)
        return false;
    for (uintptr_t page = from / PYTHON_PAGE; page <= (from + size - 1) / PYTHON_PAGE; page++) {
        uintptr_t *known = &reader->readable[page % PYTHON_KNOWN_PAGES];
        if (*known != page &&
            !(READS_IN_PLACE && kernel_can_read((const void *)(page * PYTHON_PAGE), WORD)))
            return false;
        *known = page;
    }
    return true;
}

bool python_read(struct python_reader *reader, void *to, uintptr_t from, size_t size) {
    if (!READS_IN_PLACE || reader->is_wary)
        return copy_checked(to, from, size);
    if (!is_readable(reader, from, size))
        return false;
    copy_in_place(to, from, size);
    return true;
}

uintptr_t python_word(struct python_reader *reader, uintptr_t address) {
    uintptr_t word = 0, page = address / PYTHON_PAGE;
    if (page && reader->readable[page % PYTHON_KNOWN_PAGES] == page &&
        address % PYTHON_PAGE <= PYTHON_PAGE - WORD && READS_IN_PLACE)
        return *(const volatile any_word *)address;
    return python_read(reader, &word, address, sizeof word) ? word : 0;
}

struct characters {
    uintptr_t data;
    size_t count, width;
};

static bool find_characters(struct python_reader *reader, uintptr_t object,
                            struct characters *found) {
    const struct python_offsets *at = &reader->python->offsets;
    uint32_t state = (uint32_t)python_word(reader, object + at->text.state) >> at->text.kind_shift;
    found->width = state & KIND_MASK;
    found->count = python_word(reader, object + at->text.length);
    if (state & COMPACT)
        found->data = object + (state & ASCII ? at->text.ascii_data : at->text.data);
    else
        found->data = python_word(reader, object + at->text.data);
    return (found->width == 1 || found->width == 2 || found->width == 4) &&
           found->count <= INT32_MAX;
}

// Writes up to 4 bytes, and returns how many.
static size_t encode(uint32_t character, char *to) {
    bool is_undecoded_byte = character >= 0xdc80 && character <= 0xdcff;
    if (is_undecoded_byte || (character && character < 0x80)) {
        *to = (char)character;
        return 1;
    }
    if (!character || character > 0x10ffff || (character >= 0xd800 && character <= 0xdfff))
        character = 0xfffd;
    size_t size = character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, character >>= 6)
        to[i] = (char)(0x80 | (character & 0x3f));
    *to = (char)(0xf00U >> size | character);
    return size;
}

bool python_read_text(struct python_reader *reader, uintptr_t object, char *text, size_t capacity) {
    struct characters found;
    if (!find_characters(reader, object, &found))
        return false;
    size_t length = 0;
    for (size_t i = 0; i < found.count && length + sizeof(uint32_t) < capacity; i++) {
        uint32_t character = 0;
        if (!python_read(reader, &character, found.data + i * found.width, found.width))
            return false;
        length += encode(character, text + length);
    }
    text[length] = '\0';
    return true;
}

static bool hash_memory(struct python_reader *reader, uintptr_t from, size_t size, uint64_t *hash) {
    uint64_t words[32], sum = mix_word(*hash, size);
    size = size < MOST_HASHED ? size : MOST_HASHED;
    for (size_t done = 0; done < size; done += sizeof words) {
        size_t part = size - done < sizeof words ? size - done : sizeof words;
        words[(part - 1) / WORD] = 0;
        if (!python_read(reader, words, from + done, part))
            return false;
        for (size_t i = 0; i * WORD < part; i++)
            sum = mix_word(sum, words[i]); // NOLINT(clang-analyzer-core.CallAndMessage)
    }
    *hash = sum;
    return true;
}

static bool hash_text(struct python_reader *reader, uintptr_t object, uint64_t *hash) {
    struct characters found;
    return find_characters(reader, object, &found) &&
           hash_memory(reader, found.data, found.count * found.width, hash);
}

bool python_read_code(struct python_reader *reader, uintptr_t object, struct python_code *code) {
    const struct python_offsets *at = &reader->python->offsets;
    if (python_word(reader, object + at->object.type) != reader->python->code_type)
        return false;
    uintptr_t table = python_word(reader, object + at->code.lines);
    size_t size = python_word(reader, table + at->object.size);
    *code = (struct python_code){
        .name = python_word(reader, object + at->code.name),
        .file = python_word(reader, object + at->code.file),
        .lines = table + at->bytes_data,
        .lines_size = size <= PYTHON_LARGEST_LINES ? size : 0,
        .first_line = (int32_t)python_word(reader, object + at->code.first_line),
    };
    code->hash = mix_word(1, (uint32_t)code->first_line);
    return table && hash_text(reader, code->name, &code->hash) &&
           hash_text(reader, code->file, &code->hash) &&
           hash_memory(reader, code->lines, code->lines_size, &code->hash);
}

size_t python_describe_code(struct python_reader *reader, const struct python_code *code,
                            struct arena_python_code *record, char *text) {
    unsigned minor = reader->python->facts.minor;
    record->first_line = code->first_line;
    record->line_format = minor >= 11   ? PYTHON_LINES_LOCATIONS
                          : minor == 10 ? PYTHON_LINES_RANGES
                                        : PYTHON_LINES_LNOTAB;
    record->is_qualified = minor >= 11;
    record->hash = code->hash;
    if (!python_read_text(reader, code->name, text, NAME_SIZE))
        return 0;
    size_t name_size = strlen(text) + 1;
    if (!python_read_text(reader, code->file, text + name_size, PYTHON_TEXT_SIZE - NAME_SIZE))
        return 0;
    return name_size + strlen(text + name_size) + 1;
}
