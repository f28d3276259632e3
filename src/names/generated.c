#include "names/generated.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

static const char *after_prefix(const char *text, const char *prefix) {
    return text_starts_with(text, prefix) ? text + strlen(prefix) : text;
}

// Python's "<locals>" and "<lambda>" are written with their brackets in hexadecimal.
static void add_part(struct buffer *name, const char *part, size_t size) {
    if (name->size)
        buffer_add_char(name, '.');
    if (size > 6 && !memcmp(part, "_3c", 3) && !memcmp(part + size - 3, "_3e", 3))
        buffer_printf(name, "<%.*s>", (int)(size - 6), part + 3);
    else
        buffer_add(name, part, size);
}

// It is mangled as in C++, with a tag "v" and a serial number after the last part.
char *numba_full_name(const char *symbol) {
    const char *at = after_prefix(symbol, "cfunc.");
    if (!text_starts_with(at, "_ZN"))
        return NULL;
    AUTO(buffer_free) struct buffer name = {0};
    for (at = after_prefix(at + strlen("_ZN"), "7cpython"); isdigit((unsigned char)*at);) {
        char *part;
        size_t size = strtoul(at, &part, 10);
        if (strnlen(part, size) < size)
            return NULL;
        add_part(&name, part, size);
        at = part + size;
    }
    const char *tag = *at == 'B' ? at + 1 + strspn(at + 1, DIGITS) : "";
    return name.size && *tag == 'v' && isdigit((unsigned char)tag[1]) ? buffer_take(&name) : NULL;
}

// The symbol does not say where a module's name ends and a class's begins.
char *numba_name(const char *symbol) {
    AUTO_FREE char *full = numba_full_name(symbol);
    if (!full)
        return NULL;
    const char *start = after_prefix(full, "__main__.");
    if (start == full) {
        start = strstr(full, ".<locals>") ?: full + strlen(full);
        while (start > full && start[-1] != '.')
            start--;
    }
    return copy_text(start);
}

// In the images that Julia precompiles, a sign is a word and a dot.
static char *with_signs(const char *text, size_t size) {
    static const char *const signs[][2] = {
        {"NOT.", "!"}, {"YY.", "#"},   {"REM.", "%"}, {"AND.", "&"}, {"MUL.", "*"}, {"SUM.", "+"},
        {"SUB.", "-"}, {"DOT.", "."},  {"DIV.", "/"}, {"LT.", "<"},  {"EQ.", "="},  {"GT.", ">"},
        {"AT.", "@"},  {"RDV.", "\\"}, {"POW.", "^"}, {"OR.", "|"}};
    struct buffer name = {0};
    for (size_t at = 0; at < size;) {
        size_t i = 0;
        while (i < COUNT_OF(signs) && !text_starts_with(text + at, signs[i][0]))
            i++;
        buffer_add(&name, i < COUNT_OF(signs) ? signs[i][1] : text + at, 1);
        at += i < COUNT_OF(signs) ? strlen(signs[i][0]) : 1;
    }
    return buffer_take(&name);
}

// A calling convention, the name and a serial number. Some copies have a further ending.
char *julia_name(const char *symbol) {
    static const char *const conventions[] = {"julia_", "japi1_", "japi3_", "jfptr_", "jlcapi_"};
    if (!text_starts_with_any(symbol, conventions, COUNT_OF(conventions)))
        return NULL;
    const char *start = strchr(symbol, '_') + 1, *end = strrchr(start, '_');
    if (!end || end == start || !isdigit((unsigned char)end[1]))
        return NULL;
    return with_signs(start, (size_t)(end - start));
}

bool is_generated_wrapper(const char *symbol) {
    static const char *const marks[] = {"_ZN7cpython", "cfunc._ZN", "jfptr_", "jlcapi_"};
    return text_starts_with_any(symbol, marks, COUNT_OF(marks));
}
