#include "runtime/python/attributes.h"

#include <string.h>

enum {
    WORD = sizeof(uintptr_t),
    MOST_ATTRIBUTES = 48,
    LONGEST_KEY = 16,
};

// Offsets from the end of an object's header, which are the same in every version.
enum {
    TYPE_BASIC_SIZE = 16,
    TYPE_AS_BUFFER = 144,
    TYPE_FLAGS = 152,
    TYPE_DICT_OFFSET = 272,
    DICT_KEYS = 16,
    DICT_VALUES = 24,
    INT_DIGITS = 8,
};

enum {
    // A class holds its own buffer methods, and after them the keys that its instances share.
    BUFFER_TO_SHARED_KEYS = 40,
    HAS_INLINE_VALUES = 1 << 2, // from 3.13 on
    HAS_MANAGED_DICT = 1 << 4,  // from 3.11 on
    IS_INT = 1 << 24,
    IS_TEXT = 1 << 28,
    IS_DICT = 1 << 29,
};

// A dictionary, or what an instance has in place of one.
struct table {
    uintptr_t keys;
    uintptr_t values; // an array beside the keys' entries; 0 when those hold the values
};

struct entries {
    uintptr_t first;
    size_t count;
    size_t words; // of each; the last two are its key and its value
};

static unsigned minor_of(const struct python_reader *reader) {
    return reader->python->facts.minor;
}

static uintptr_t body_of(const struct python_reader *reader, uintptr_t object) {
    return object + reader->python->offsets.object.type + WORD;
}

static uintptr_t type_body_of(struct python_reader *reader, uintptr_t object) {
    return body_of(reader, python_word(reader, body_of(reader, object) - WORD));
}

static bool has_type(struct python_reader *reader, uintptr_t object, uintptr_t flag) {
    return python_word(reader, type_body_of(reader, object) + TYPE_FLAGS) & flag;
}

static uintptr_t array_of(const struct python_reader *reader, uintptr_t values) {
    return values && minor_of(reader) >= 13 ? values + WORD : values;
}

static struct table table_of_dict(struct python_reader *reader, uintptr_t dict) {
    if (!has_type(reader, dict, IS_DICT))
        return (struct table){0};
    uintptr_t body = body_of(reader, dict);
    return (struct table){python_word(reader, body + DICT_KEYS),
                          array_of(reader, python_word(reader, body + DICT_VALUES))};
}

static struct table table_of_instance(struct python_reader *reader, uintptr_t object) {
    uintptr_t type = type_body_of(reader, object), flags = python_word(reader, type + TYPE_FLAGS);
    if (minor_of(reader) < 11 || !(flags & HAS_MANAGED_DICT))
        return table_of_dict(
            reader, python_word(reader, object + python_word(reader, type + TYPE_DICT_OFFSET)));
    // The dictionary lies before the object, and is made only when the values no longer suffice.
    uintptr_t dict =
                  python_word(reader, object - (reader->python->facts.is_free_threaded ? 8 : 24)),
              values = 0;
    if (minor_of(reader) == 12 && dict & 1)
        values = dict + 1;
    else if (dict)
        return table_of_dict(reader, dict);
    else if (minor_of(reader) == 11)
        values = python_word(reader, object - 32);
    else if (minor_of(reader) >= 13 && flags & HAS_INLINE_VALUES)
        values = array_of(reader, object + python_word(reader, type + TYPE_BASIC_SIZE));
    uintptr_t keys = values ? python_word(reader, python_word(reader, type + TYPE_AS_BUFFER) +
                                                      BUFFER_TO_SHARED_KEYS)
                            : 0;
    return (struct table){keys, values};
}

static struct entries entries_before_3_11(struct python_reader *reader, uintptr_t keys) {
    struct {
        size_t references, size, lookup, usable, count;
    } head;
    if (!python_read(reader, &head, keys, sizeof head))
        return (struct entries){0};
    size_t index_width = head.size <= UINT8_MAX ? 1 : head.size <= UINT16_MAX ? 2 : 4;
    return (struct entries){keys + sizeof head + head.size * index_width, head.count, 3};
}

static struct entries entries_from_3_11(struct python_reader *reader, uintptr_t keys) {
    struct {
        size_t references;
        uint8_t log_size, log_index_bytes, has_only_text_keys;
        size_t usable, count;
    } head;
    if (!python_read(reader, &head, keys, sizeof head) || head.log_index_bytes >= 32)
        return (struct entries){0};
    return (struct entries){keys + sizeof head + ((size_t)1 << head.log_index_bytes), head.count,
                            head.has_only_text_keys ? 2 : 3};
}

static bool is_key(struct python_reader *reader, uintptr_t key, const char *name) {
    const struct python_offsets *at = &reader->python->offsets;
    size_t length = strlen(name);
    char text[LONGEST_KEY];
    return python_word(reader, key + at->text.length) == length &&
           python_read(reader, text, key + at->text.ascii_data, length) &&
           !strncmp(text, name, length);
}

uintptr_t python_attribute(struct python_reader *reader, uintptr_t object, const char *name) {
    struct table table = table_of_instance(reader, object);
    struct entries entries = minor_of(reader) < 11 ? entries_before_3_11(reader, table.keys)
                                                   : entries_from_3_11(reader, table.keys);
    size_t count = entries.count < MOST_ATTRIBUTES ? entries.count : MOST_ATTRIBUTES;
    uintptr_t words[3 * MOST_ATTRIBUTES];
    if (!python_read(reader, words, entries.first, count * entries.words * WORD))
        return 0;
    for (size_t i = 0; i < count; i++) {
        const uintptr_t *pair = words + (i + 1) * entries.words - 2;
        if (pair[0] && is_key(reader, pair[0], name))
            return table.values ? python_word(reader, table.values + i * WORD) : pair[1];
    }
    return 0;
}

bool python_is_alive(struct python_reader *reader, uintptr_t object) {
    if (!reader->python->facts.is_free_threaded)
        return (uint32_t)python_word(reader, object);
    // The owning thread's count, and the others', which lies above two bits of state.
    struct {
        uint64_t owner;
        uint32_t flags, own_count;
        int64_t shared_count;
    } head;
    return python_read(reader, &head, object, sizeof head) &&
           head.own_count + (head.shared_count & ~3) / 4 > 0;
}

bool python_is_text(struct python_reader *reader, uintptr_t object) {
    return has_type(reader, object, IS_TEXT);
}

bool python_is_number(struct python_reader *reader, uintptr_t object, uint32_t number) {
    uint32_t digit;
    return has_type(reader, object, IS_INT) &&
           python_read(reader, &digit, body_of(reader, object) + INT_DIGITS, sizeof digit) &&
           digit == number;
}
