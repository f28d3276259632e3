#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

size_t text_decode(const char *text, uint32_t *character) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    size_t size = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);
    uint32_t value = bytes[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < least[size] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000))
        return 0;
    *character = value;
    return size;
}

bool text_is_control(uint32_t character) {
    bool reorders_text = character == 0x61c || character == 0x200e || character == 0x200f ||
                         (character >= 0x2028 && character <= 0x202e) ||
                         (character >= 0x2066 && character <= 0x2069);
    return character < 0x20 || (character >= 0x7f && character < 0xa0) || reorders_text ||
           character == 0xfffe || character == 0xffff;
}

char *text_printable(const char *text) {
    struct buffer printable = {0};
    while (*text) {
        uint32_t character;
        size_t size = text_decode(text, &character);
        if (size && !text_is_control(character)) {
            buffer_add(&printable, text, size);
            text += size;
        } else {
            buffer_printf(&printable, "\\x%02x", (unsigned char)*text++);
        }
    }
    return buffer_take(&printable);
}

static bool starts_formula(const char *text) {
    // The last four are full-width, which spreadsheets in some locales take for the first four.
    static const char *const signs[] = {"=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20"};
    return text_starts_with_any(text + strspn(text, " \""), signs, COUNT_OF(signs));
}

char *text_inert_cell(const char *text) {
    AUTO_FREE char *printable = text_printable(text);
    struct buffer cell = {0};
    for (const char *next = printable; *next; next++) {
        // Where the comma is the decimal sign, a spreadsheet starts a cell after each semicolon.
        if ((next == printable || next[-1] == ';') && starts_formula(next))
            buffer_add_char(&cell, '\'');
        buffer_add_char(&cell, *next);
    }
    return buffer_take(&cell);
}

static size_t columns_of(uint32_t character) {
    static const uint32_t wide[][2] = {{0x1100, 0x115f},  {0x2e80, 0xa4cf}, {0xac00, 0xd7a3},
                                       {0xf900, 0xfaff},  {0xff00, 0xff60}, {0x1f300, 0x1faff},
                                       {0x20000, 0x3fffd}};
    if (character >= 0x300 && character < 0x370)
        return 0; // combining accents
    for (size_t i = 0; i < COUNT_OF(wide) && character >= wide[i][0]; i++)
        if (character <= wide[i][1])
            return 2;
    return 1;
}

size_t text_width(const char *text) {
    size_t width = 0;
    while (*text) {
        uint32_t character;
        size_t size = text_decode(text, &character);
        width += columns_of(character);
        text += size ? size : 1;
    }
    return width;
}

char *text_shell_word(const char *text) {
    bool plain = *text;
    for (const char *next = text; *next; next++)
        plain &= isalnum((unsigned char)*next) || strchr("_-+=:,./@%", *next);
    if (plain)
        return copy_text(text);
    struct buffer word = {0};
    buffer_add_char(&word, '\'');
    for (; *text; text++) {
        if (*text == '\'')
            buffer_add_text(&word, "'\\'");
        buffer_add_char(&word, *text);
    }
    buffer_add_char(&word, '\'');
    return buffer_take(&word);
}

char *text_shell_path(const char *path) {
    AUTO_FREE char *plain = format_text("%s%s", path[0] == '-' && path[1] ? "./" : "", path);
    return text_shell_word(plain);
}

char *text_literal_pattern(const char *text) {
    struct buffer pattern = {0};
    for (; *text; text++) {
        if (strchr("\\^$.[|()*+?{", *text))
            buffer_add_char(&pattern, '\\');
        buffer_add_char(&pattern, *text);
    }
    return buffer_take(&pattern);
}

void text_add_item(struct buffer *list, const char *item) {
    buffer_printf(list, "%s%s", list->size ? ", " : "", item);
}

const char *text_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

int text_folder_size(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

bool text_starts_with_any(const char *text, const char *const *prefixes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (text_starts_with(text, prefixes[i]))
            return true;
    return false;
}
